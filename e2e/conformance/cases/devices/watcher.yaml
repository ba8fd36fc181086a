about: A device plugin can register through the plugin watcher, and leaves when its sockets do.
node: {}
steps:
- devicePlugin: {name: gpu, watcher: DevicePlugin, devices: [d0]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "1"}}}}
- pod: {name: a, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- observe: {pod/a: Ready, plugin/gpu: Exists}
- stopPlugin: gpu
- observe: {resources: {has: {allocatable: {example.com/gpu: "0"}}}}
