about: A pod's own label for the operating system must match the node's.
steps:
- pod: {name: a, metadata: {labels: {kubernetes.io/os: windows}}}
- observe: {pod/a: Failed}
