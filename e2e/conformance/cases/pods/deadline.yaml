about: A pod that outlives activeDeadlineSeconds is stopped, however its container exits.
steps:
- pod: {name: killed, terminationGracePeriodSeconds: 2, containers: [{name: main, command: [sleep, "1000"]}]}
- pod: {name: clean}
- wait: {pod/killed: Ready, pod/clean: Ready}
- sleep: 2
- patch: {object: pod/killed, with: {spec: {activeDeadlineSeconds: 1}}}
- patch: {object: pod/clean, with: {spec: {activeDeadlineSeconds: 1}}}
- observe: {pod/killed: Failed, pod/clean: NotReady}
