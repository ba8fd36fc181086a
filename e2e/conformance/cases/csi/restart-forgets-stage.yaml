about: A new kubelet knows nothing of a volume that was staged for no pod.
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
- wait: {pod/a: Gone, plugin/csi: {call: NodeUnstageVolume}}
- restartKubelet
- observe: {volumes: {has: {inUse: null, attached: null}}}
