about: A driver that lists no service, or none that the kubelet knows, is refused.
node: {}
steps:
- draDriver: {name: none, versions: []}
- draDriver: {name: old, versions: [v1alpha3.NodeService]}
- observe: {plugin/none: {call: Notify}, plugin/old: {call: Notify}}
