about: Under Never, a pod that was running fails, and one that had finished keeps its phase.
node: {}
steps:
- pod: {name: running, restartPolicy: Never}
- pod: {name: finished, restartPolicy: Never, containers: [{name: main, command: ["true"]}]}
- observe: {pod/running: Ready, pod/finished: Succeeded}
- reboot
# Pods that have ended are looked at in a later round.
- sleep: 3
- observe: {pod/running: Failed, pod/finished: Succeeded}
