about: A new kubelet gives up the volume of a pod that went while none ran.
node: {}
steps:
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- attach
- wait: {pod/a: Ready}
- begin: kubeletStop
- deleteWithin: {object: pod/a, seconds: 0}
- end: kubeletStop
- observe: {plugin/csi: {call: NodeUnstageVolume}, volumes: {has: {inUse: null, attached: null}}}
