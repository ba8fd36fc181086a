# State that is kept only in memory.
env: [OPERATOR]
fleet: {pools: [{name: node, count: 3}]}
steps:
- apply: widgets.yaml
- start: ["${OPERATOR}", "-mended=${mended}", janitor]
- chaos: {until: done}
- apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: shop}, spec: {size: 3}}
- sleep: 3s
- name: done
  patch: {target: widget/shop, merge: {spec: {size: 1}}}
cases:
- {name: buggy, vars: {mended: false}}
- {name: mended, vars: {mended: true}}
