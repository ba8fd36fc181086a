about: After a reboot a pod waits for its driver, and its volume is staged and published again.
node: {}
steps:
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- attach
- wait: {pod/a: Ready}
# A kubelet that saw the driver go would take it out of the Node.
- begin: powerOff
- stopPlugin: csi
- end: powerOff
- observe: {status/a: NotReady, events/a: {event: FailedMount}, volumes: Exists}
- csiDriver: {}
- observe: {status/a: {restarted: 1}, plugin/csi: Exists, volumes: Exists}
