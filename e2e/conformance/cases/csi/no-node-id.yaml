about: A driver that gives no node ID is refused.
node: {}
steps:
- csiDriver: {nodeId: ""}
- observe: {plugin/csi: {call: NotifyRegistrationStatus false}, csinode: Exists, volumes: Exists}
