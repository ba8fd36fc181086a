about: Under OnFailure, a container that exits 0 is left alone.
steps:
- pod: {name: a, restartPolicy: OnFailure, containers: [{name: main, command: [sh, -c, "false || echo done"]}]}
- observe: {pod/a: Succeeded}
