about: Under Always, an init container that fails is backed off and the pod stays Pending.
steps:
- pod: {name: a, initContainers: [{name: init, command: [sh, -c, "sleep 2; exit 2"]}]}
- wait: {pod/a: {restarted: 2}}
- sleep: 5
- touch: pod/a
- observe: {pod/a: {waiting: CrashLoopBackOff}}
