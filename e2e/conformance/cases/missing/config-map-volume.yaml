about: A pod waits for the ConfigMap of a volume, without a sandbox, and starts when it comes.
steps:
- pod: {name: a, volumes: [{name: v, configMap: {name: settings}}], containers: [{name: main, volumeMounts: [{name: v, mountPath: /v}]}]}
- observe: {pod/a: {event: FailedMount}}
- apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
- observe: {pod/a: Ready}
