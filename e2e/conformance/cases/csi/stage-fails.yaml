about: After a stage that has failed for certain, nothing is undone.
node: {}
steps:
- csiDriver: {fails: {NodeStageVolume: INTERNAL}}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- attach
- observe: {pod/a: {event: FailedMount}}
- delete: pod/a
- observe: {pod/a: Gone, retried/csi: Exists, volumes: {has: {inUse: null, attached: null}}}
