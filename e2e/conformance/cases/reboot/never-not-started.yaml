about: Under Never, a pod that had no container yet gets a new sandbox and starts.
node: {}
steps:
- pod: {name: a, restartPolicy: Never, containers: [{name: main, envFrom: [{configMapRef: {name: settings}}]}]}
- wait: {pod/a: {waiting: CreateContainerConfigError}}
- begin: powerOff
- apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
- end: powerOff
- observe: {pod/a: Ready}
