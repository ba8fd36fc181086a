about: A sidecar restarts with its pod, but not under Never.
node: {}
steps:
- pod: {name: always, initContainers: [{name: side, restartPolicy: Always}]}
- pod: {name: never, restartPolicy: Never, initContainers: [{name: side, restartPolicy: Always}]}
- observe: {pod/always: Ready, pod/never: Ready}
- reboot
- observe: {pod/always: {all: [Ready, {restarted: 1}]}, pod/never: NotReady}
