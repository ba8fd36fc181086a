about: The volume of a pod that is deleted by force is given up all the same.
node: {}
steps:
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- attach
- wait: {pod/a: Ready}
- deleteWithin: {object: pod/a, seconds: 0}
- observe: {plugin/csi: {call: NodeUnstageVolume}, volumes: {has: {inUse: null, attached: null}}}
