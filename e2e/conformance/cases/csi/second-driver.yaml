about: A second driver of the same name and version is refused.
node: {}
steps:
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- csiDriver: {name: twin, nodeId: machine-2}
- observe: {plugin/twin: {call: NotifyRegistrationStatus}, csinode: Exists}
