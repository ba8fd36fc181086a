about: Quantities of every spelling add up exactly, and fractions of a byte round up.
steps:
- pod:
    name: cpu
    containers:
    - {name: a, resources: {requests: {cpu: "1.5"}}}
    - {name: b, resources: {requests: {cpu: 2500m}}}
    - {name: c, resources: {requests: {cpu: "1e-3"}}}
- pod:
    name: memory
    containers:
    - {name: a, resources: {requests: {memory: 1.5Ti}}}
    - {name: b, resources: {requests: {memory: 1G}}}
    - {name: c, resources: {requests: {memory: "129e6"}}}
    - {name: d, resources: {requests: {memory: 1500m}}}
- pod: {name: vast, containers: [{name: main, resources: {requests: {memory: "9007199254740993"}}}]}
- observe: {pod/cpu: Failed, pod/memory: Failed, pod/vast: Failed}
