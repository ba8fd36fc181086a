about: Under Never, a pod whose container exits 0 succeeds.
steps:
- pod: {name: a, restartPolicy: Never, containers: [{name: main, command: [sleep, "3"]}]}
- observe: {pod/a: Succeeded}
