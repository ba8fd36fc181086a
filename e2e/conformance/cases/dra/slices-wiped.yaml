about: The slices of a driver are deleted 30 seconds after it leaves, and those of others stay.
node: {}
steps:
- draDriver: {name: gpu, devices: [d0]}
- draDriver: {name: nic, devices: [n0]}
- wait: {plugin/gpu: {call: Notify}, plugin/nic: {call: Notify}}
- stopPlugin: gpu
- sleep: 5
- observe: {slices: Exists}
- observe: {slices: {has: {count: 1}}}
