about: A kubelet restart leaves running pods alone, and writes the status of those that have ended anew.
node: {}
steps:
- pod: {name: running, initContainers: [{name: init, command: ["true"]}, {name: side, restartPolicy: Always}]}
- pod: {name: never, restartPolicy: Never}
- pod: {name: finished, restartPolicy: Never, containers: [{name: main, command: ["true"]}]}
- pod: {name: rejected, nodeSelector: {disk: ssd}}
- observe: &pods {pod/running: Ready, pod/never: Ready, pod/finished: Succeeded, pod/rejected: Failed}
- restartKubelet
# Pods that have ended are looked at in a later round.
- sleep: 3
- observe: *pods
