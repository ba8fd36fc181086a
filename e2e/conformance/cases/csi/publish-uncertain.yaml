about: A publish that may have gone through is undone.
node: {}
steps:
- csiDriver: {fails: {NodePublishVolume: UNAVAILABLE}}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- attach
- observe: {pod/a: {event: FailedMount}}
- delete: pod/a
- observe: {pod/a: Gone, retried/csi: Exists, volumes: {has: {inUse: null, attached: null}}}
