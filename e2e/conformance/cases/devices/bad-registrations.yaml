about: Register refuses an unknown version, a name that is no extended resource, and a plugin without options.
node: {}
steps:
- devicePlugin: {name: old, version: v1alpha, devices: [d0]}
- devicePlugin: {name: bare, resource: gpu, devices: [d0]}
- devicePlugin: {name: native, resource: kubernetes.io/gpu, devices: [d0]}
- devicePlugin: {name: quota, resource: requests.example.com/gpu, devices: [d0]}
- devicePlugin: {name: mute, fails: GetDevicePluginOptions, devices: [d0]}
- observe: {plugin/old: Exists, plugin/bare: Exists, plugin/native: Exists, plugin/quota: Exists, plugin/mute: Exists, resources: Exists}
