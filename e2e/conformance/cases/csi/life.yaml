about: A volume is in use before it is attached, and is then staged, published, unpublished, unstaged and detached.
node: {}
steps:
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- wait: {unattached: Exists}
- observe: {pod/a: {waiting: ContainerCreating}, plugin/csi: Exists, volumes: {has: {inUse: []}}}
- attach
- observe: {pod/a: Ready, plugin/csi: Exists, volumes: Exists}
- delete: pod/a
- observe: {pod/a: Gone, plugin/csi: {call: NodeUnstageVolume}, volumes: {has: {inUse: null, attached: null}}}
