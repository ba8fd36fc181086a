about: A variable needs its ConfigMap and its key.
steps:
- apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: there}, data: {a: b}}
- pod: {name: map, containers: [{name: main, envFrom: [{configMapRef: {name: absent}}]}]}
- pod: {name: key, containers: [{name: main, env: [{name: V, valueFrom: {configMapKeyRef: {name: there, key: other}}}]}]}
- observe: {pod/map: {waiting: CreateContainerConfigError}, pod/key: {waiting: CreateContainerConfigError}}
