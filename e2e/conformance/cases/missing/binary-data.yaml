about: A variable cannot come from a ConfigMap's binary data.
steps:
- apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: bytes}, binaryData: {a: AAE=}}
- pod: {name: a, containers: [{name: main, env: [{name: V, valueFrom: {configMapKeyRef: {name: bytes, key: a}}}]}]}
- observe: {pod/a: {waiting: CreateContainerConfigError}}
