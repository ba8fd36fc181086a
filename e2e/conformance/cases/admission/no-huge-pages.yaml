about: A size of huge page that the node has none of is rejected, and so is one that it does not know.
steps:
- pod: {name: none, containers: [{name: main, resources: {limits: {memory: 64Mi, hugepages-1Gi: 1Gi}}}]}
- pod: {name: unknown, containers: [{name: main, resources: {limits: {memory: 64Mi, hugepages-32Mi: 32Mi}}}]}
- observe: {pod/none: Failed, pod/unknown: Failed}
