about: A driver's ID, limit and topology go into the CSINode and the Node, and all but the labels leave with it.
node: {}
steps:
- csiDriver: {maxVolumes: 3, topology: {example.com/zone: a, example.com/rack: r1}}
- observe: {plugin/csi: {call: NotifyRegistrationStatus}, csinode: {has: {spec: {drivers: [{nodeID: machine-1}]}}}, volumes: Exists}
- stopPlugin: csi
- observe: {csinode: {has: {spec: {drivers: null}}}, volumes: Exists}
