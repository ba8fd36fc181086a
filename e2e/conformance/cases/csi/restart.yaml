about: A new kubelet stages and publishes again, and the pod runs on.
node: {}
steps:
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- attach
- wait: {pod/a: Ready}
- observe: {status/a: Ready}
- restartKubelet
- sleep: 5
- observe: {status/a: Ready, plugin/csi: Exists, volumes: Exists, csinode: Exists}
