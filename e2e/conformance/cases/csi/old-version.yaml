about: A driver that speaks only CSI 0.3 is refused.
node: {}
steps:
- csiDriver: {versions: [0.3.0]}
- observe: {plugin/csi: {call: NotifyRegistrationStatus false}, csinode: Exists, volumes: Exists}
