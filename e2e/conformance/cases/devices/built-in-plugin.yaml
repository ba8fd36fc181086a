about: The program fauxlet-device-plugin serves a pod.
node: {}
steps:
- run: [fauxlet-device-plugin, --kubelet-root, $ROOT, --resource, example.com/gpu, --count, "3", --unhealthy, gpu-1, --pre-start, --preferred-allocation]
- wait: {resources: {has: {allocatable: {example.com/gpu: "2"}}}}
- pod: {name: a, containers: [{name: main, resources: {limits: {example.com/gpu: 2}}}]}
- observe: {pod/a: Ready, resources: Exists}
