about: A postStart hook that succeeds leaves no trace, and one that fails kills the container.
steps:
- pod: {name: passes, containers: [{name: main, lifecycle: {postStart: {exec: {command: ["true"]}}}}]}
- pod:
    name: fails
    restartPolicy: Never
    terminationGracePeriodSeconds: 2
    containers: [{name: main, command: [sleep, "1000"], lifecycle: {postStart: {exec: {command: ["false"]}}}}]
- observe: {pod/passes: Ready, pod/fails: Failed}
