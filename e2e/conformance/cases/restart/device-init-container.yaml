about: A running pod is rejected if a finished init container of it held a device and the plugin is not back.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "1"}}}}
# The kubelet sends a rejected container SIGTERM and SIGKILL in a race, so this one ignores the first.
- pod: {name: a, initContainers: [{name: init, command: ["true"], resources: {limits: {example.com/gpu: 1}}}], containers: [{name: main, command: [sleep, "1000"]}]}
- wait: {pod/a: Ready}
- restartKubelet
- observe: {pod/a: Failed}
