about: Pods are admitted again, so one whose node selector no longer matches is rejected while it runs.
node: {}
steps:
- patch: {object: node, with: {metadata: {labels: {disk: ssd}}}}
# The kubelet sends a rejected container SIGTERM and SIGKILL in a race, so this one ignores the first.
- pod: {name: a, scheduled: true, nodeSelector: {disk: ssd}, containers: [{name: main, command: [sleep, "1000"]}]}
- wait: {pod/a: Ready}
- patch: {object: node, with: {metadata: {labels: {disk: null}}}}
- observe: {pod/a: Ready}
- restartKubelet
- observe: {pod/a: Failed}
