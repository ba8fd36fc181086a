about: After a reboot the volume of a pod that has gone is unpublished and unstaged.
node: {}
steps:
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- attach
- wait: {pod/a: Ready}
- begin: powerOff
- deleteWithin: {object: pod/a, seconds: 0}
- end: powerOff
- observe: {plugin/csi: {call: NodeUnstageVolume}, volumes: {has: {inUse: null, attached: null}}}
