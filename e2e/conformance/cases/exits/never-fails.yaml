about: Under Never, a pod whose container exits with another code fails.
steps:
- pod: {name: a, restartPolicy: Never, containers: [{name: main, command: [sh, -c, "sleep 3; exit 3"]}]}
- observe: {pod/a: Failed}
