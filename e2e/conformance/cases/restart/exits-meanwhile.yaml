about: A returning kubelet finds the containers that exited while it was away.
node: {}
steps:
- pod: {name: never, restartPolicy: Never, containers: [{name: main, command: [sh, -c, "sleep 15; exit 3"]}]}
- pod: {name: always, containers: [{name: main, command: [sleep, "15"]}]}
- wait: {pod/never: Ready, pod/always: Ready}
- begin: kubeletStop
- sleep: 16
- observe: {pod/never: Ready}
- end: kubeletStop
- observe: {pod/never: Failed, pod/always: {restarted: 1}}
