about: A failing unstage keeps the volume in use but not the pod, and the next pod has it staged again.
node: {}
steps:
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- attach
- wait: {pod/a: Ready}
- csiDriver: {fails: {NodeUnstageVolume: INTERNAL}}
- delete: pod/a
- observe: {pod/a: Gone, retried/csi: {call: NodeUnstageVolume}, volumes: Exists}
- pod: {name: b, claims: [v]}
- observe: {pod/b: Ready, last/csi: Exists}
