about: A container that keeps failing is backed off, for twice as long each time.
steps:
- pod: {name: a, containers: [{name: main, command: [sh, -c, "sleep 2; exit 1"]}]}
- wait: {pod/a: {restarted: 2}}
- wait: {pod/a: NotReady}
- sleep: 2
- touch: pod/a
- observe: {pod/a: {waiting: CrashLoopBackOff}}
