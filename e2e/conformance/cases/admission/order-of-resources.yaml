about: Resources are checked in the order cpu, memory, ephemeral storage, others.
steps:
- pod: {name: cpu-or-memory, containers: [{name: main, resources: {requests: {cpu: 5, memory: 1Ti}}}]}
- pod: {name: memory-or-storage, containers: [{name: main, resources: {requests: {memory: 1Ti, ephemeral-storage: 1Ti}}}]}
- pod:
    name: storage-or-pages
    containers: [{name: main, resources: {limits: {memory: 64Mi, ephemeral-storage: 1Ti, hugepages-2Mi: 2Mi}}}]
- observe: {pod/cpu-or-memory: Failed, pod/memory-or-storage: Failed, pod/storage-or-pages: Failed}
