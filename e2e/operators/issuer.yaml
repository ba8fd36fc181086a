# A crash between two writes.
env: [OPERATOR]
fleet: {pools: [{name: node, count: 3}]}
steps:
- apply: widgets.yaml
- start: ["${OPERATOR}", "-mended=${mended}", issuer]
- chaos: {until: done}
- name: done
  apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: shop}, spec: {size: 3}}
cases:
- {name: buggy, vars: {mended: false}}
- {name: mended, vars: {mended: true}}
