about: A container waits for the Secret of a variable, with its sandbox up, and starts when it comes.
steps:
- pod: {name: a, containers: [{name: main, env: [{name: V, valueFrom: {secretKeyRef: {name: login, key: password}}}]}]}
- observe: {pod/a: {waiting: CreateContainerConfigError}}
- apply: {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: x}}
- touch: pod/a
- observe: {pod/a: Ready}
