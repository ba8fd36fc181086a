about: Under a new kubelet that lacks the driver, a pod runs on, and its deletion waits for the driver.
node: {}
steps:
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- attach
- wait: {pod/a: Ready}
- begin: kubeletStop
- stopPlugin: csi
- end: kubeletStop
- observe: {pod/a: {event: FailedMount}, volumes: Exists, csinode: Exists}
- delete: pod/a
- observe: {status/a: Succeeded, volumes: Exists}
- csiDriver: {}
- observe: {pod/a: Gone, plugin/csi: {call: NodeUnstageVolume}, volumes: {has: {inUse: null, attached: null}}}
