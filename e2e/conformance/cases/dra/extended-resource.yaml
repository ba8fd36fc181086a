about: With its gate on, an extended resource that a DeviceClass backs is prepared like a claim.
node: {featureGates: {DRAExtendedResource: true}}
steps:
- draDriver: {name: backed, devices: [d0]}
- apply:
    apiVersion: resource.k8s.io/v1
    kind: DeviceClass
    metadata: {name: $NAMESPACE}
    spec:
      extendedResourceName: example.com/backed
      selectors: [{cel: {expression: "device.driver == 'backed.example.com'"}}]
- wait: {plugin/backed: {call: Notify}}
- pod: {name: a, scheduled: true, containers: [{name: main, resources: {limits: {example.com/backed: 1}}}]}
- observe: {pod/a: Ready, plugin/backed: Exists}
- patch: {object: node, subresource: status, with: {status: {capacity: {example.com/backed: "0"}}}}
- wait: {resources: {has: {allocatable: {example.com/backed: "0"}}}}
- pod: {name: zero, containers: [{name: main, resources: {limits: {example.com/backed: 1}}}]}
- wait: {pod/zero: Failed}
- delete: pod/a
- observe: {pod/zero: Failed, pod/a: Gone, plugin/backed: Exists}
