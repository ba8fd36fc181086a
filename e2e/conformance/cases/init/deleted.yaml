about: A pod that is deleted during its init container fails.
steps:
- pod: {name: a, kept: true, terminationGracePeriodSeconds: 2, initContainers: [{name: init, command: [sleep, "1000"]}]}
- wait: {pod/a: {restarted: 0}}
- delete: pod/a
- observe: {pod/a: Failed}
