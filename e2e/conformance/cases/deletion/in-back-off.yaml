about: A pod that is deleted while its container is backed off fails with the last exit.
steps:
- pod: {name: a, kept: true, containers: [{name: main, command: [sh, -c, "sleep 2; exit 5"]}]}
- wait: {pod/a: {event: BackOff}}
- delete: pod/a
- observe: {pod/a: Failed}
