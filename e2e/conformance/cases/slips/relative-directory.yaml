about: A `workingDir` must be absolute.
steps:
- pod:
    name: a
    restartPolicy: Never
    containers: [{name: main, workingDir: app}]
- observe: {pod/a: {event: Created}}
