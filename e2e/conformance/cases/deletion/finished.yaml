about: A finished pod that is deleted keeps its status.
steps:
- pod: {name: a, kept: true, restartPolicy: Never, containers: [{name: main, command: ["true"]}]}
- wait: {pod/a: Succeeded}
- delete: pod/a
- observe: {pod/a: {has: {deletionGracePeriodSeconds: 0}}}
