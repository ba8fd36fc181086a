about: After a publish that has failed for certain, only the stage is undone.
node: {}
steps:
- csiDriver: {fails: {NodePublishVolume: INTERNAL}}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- attach
- observe: {pod/a: {event: FailedMount}}
- delete: pod/a
- observe: {pod/a: Gone, retried/csi: Exists, volumes: {has: {inUse: null, attached: null}}}
