about: The status follows the pod's generation.
steps:
- pod: {name: a}
- wait: {pod/a: Ready}
- patch: {object: pod/a, with: {spec: {activeDeadlineSeconds: 10000}}}
- observe: {pod/a: {has: {status: {observedGeneration: 2}}}}
