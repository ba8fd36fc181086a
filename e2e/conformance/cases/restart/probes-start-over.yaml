about: Probe results are lost, so a container is unready until its probe passes again.
node: {}
steps:
- pod:
    name: a
    containers: [{name: main, readinessProbe: {exec: {command: ["true"]}, periodSeconds: 8, successThreshold: 4, timeoutSeconds: 8}}]
- observe: {pod/a: Ready}
- restartKubelet
- observe: {pod/a: NotReady}
- observe: {pod/a: Ready}
