about: The volume of a pod that has ended is given up while the pod stays.
node: {}
steps:
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v], restartPolicy: Never, containers: [{name: main, command: [sleep, "2"]}]}
- attach
- observe: {pod/a: Succeeded, plugin/csi: {call: NodeUnstageVolume}, volumes: {has: {inUse: null, attached: null}}}
