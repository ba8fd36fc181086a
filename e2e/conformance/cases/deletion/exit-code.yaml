about: The code with which a container answers SIGTERM decides the last phase.
steps:
- pod:
    name: a
    kept: true
    containers: [{name: main, command: [sh, -c, "trap 'sleep 1; exit 7' TERM; sleep 1000 & wait"]}]
- wait: {pod/a: Ready}
- delete: pod/a
- observe: {pod/a: Failed}
