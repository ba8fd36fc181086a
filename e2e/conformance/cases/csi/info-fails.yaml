about: A driver whose NodeGetInfo fails is refused.
node: {}
steps:
- csiDriver: {fails: {NodeGetInfo: INTERNAL}}
- observe: {plugin/csi: {call: NotifyRegistrationStatus false}, csinode: Exists, volumes: Exists}
