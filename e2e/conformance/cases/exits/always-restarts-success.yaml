about: Under Always, a container that exits 0 is backed off like one that fails.
steps:
- pod: {name: a, containers: [{name: main, command: [sleep, "2"]}]}
- wait: {pod/a: {restarted: 2}}
- wait: {pod/a: NotReady}
- sleep: 2
- touch: pod/a
- observe: {pod/a: {waiting: CrashLoopBackOff}}
