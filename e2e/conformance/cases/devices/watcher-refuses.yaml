about: The plugin watcher tells a plugin why it is refused.
node: {}
steps:
- devicePlugin: {name: old, watcher: DevicePlugin, version: v1alpha, devices: [d0]}
- devicePlugin: {name: bare, watcher: DevicePlugin, resource: gpu, devices: [d0]}
- devicePlugin: {name: alien, watcher: AlienPlugin, devices: [d0]}
- devicePlugin: {name: mute, watcher: DevicePlugin, fails: GetDevicePluginOptions, devices: [d0]}
- observe: {plugin/old: {call: Notify}, plugin/bare: {call: Notify}, plugin/alien: {call: Notify}, plugin/mute: {call: Notify}}
