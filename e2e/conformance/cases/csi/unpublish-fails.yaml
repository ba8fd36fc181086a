about: A deleted pod ends, but stays until its volume is unpublished.
node: {}
steps:
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- attach
- wait: {pod/a: Ready}
- csiDriver: {fails: {NodeUnpublishVolume: INTERNAL}}
- delete: pod/a
- observe: {pod/a: Succeeded, retried/csi: {call: NodeUnpublishVolume}, volumes: Exists}
- csiDriver: {}
- observe: {pod/a: Gone, retried/csi: {call: NodeUnstageVolume}, volumes: {has: {inUse: null, attached: null}}}
