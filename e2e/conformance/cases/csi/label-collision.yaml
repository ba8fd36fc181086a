about: A driver whose topology contradicts a label of the Node is refused.
node: {labels: {example.com/zone: a}}
steps:
- csiDriver: {topology: {example.com/zone: b}}
- observe: {plugin/csi: {call: NotifyRegistrationStatus false}, csinode: Exists, volumes: Exists}
