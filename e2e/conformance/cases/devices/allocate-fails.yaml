about: An error or an empty answer from Allocate, or an error from GetPreferredAllocation, rejects the pod.
node: {}
steps:
- devicePlugin: {name: failing, devices: [d0], fails: Allocate}
- devicePlugin: {name: empty, devices: [d0], allocatesNothing: true}
- devicePlugin: {name: choosy, devices: [d0, d1], prefers: [], fails: GetPreferredAllocation}
- wait: {resources: {has: {allocatable: {example.com/failing: "1", example.com/empty: "1", example.com/choosy: "2"}}}}
- pod: {name: failing, containers: [{name: main, resources: {limits: {example.com/failing: 1}}}]}
- pod: {name: empty, containers: [{name: main, resources: {limits: {example.com/empty: 1}}}]}
- pod: {name: choosy, containers: [{name: main, resources: {limits: {example.com/choosy: 1}}}]}
- observe: {pod/failing: Failed, pod/empty: Failed, pod/choosy: Failed, plugin/failing: Exists, plugin/choosy: Exists}
