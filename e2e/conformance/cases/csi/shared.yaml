about: A volume of two pods is staged once, and unstaged after the last.
node: {}
steps:
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- attach
- wait: {pod/a: Ready}
- pod: {name: b, claims: [v]}
- wait: {pod/b: Ready}
- delete: pod/a
- observe: {pod/a: Gone, plugin/csi: Exists, volumes: Exists}
- delete: pod/b
- observe: {plugin/csi: {call: NodeUnstageVolume}, volumes: {has: {inUse: null, attached: null}}}
