about: A pod that was deleted while the power was off does not restart, and fails.
node: {}
steps:
- pod: {name: a, kept: true}
- wait: {pod/a: Ready}
- begin: powerOff
- delete: pod/a
- observe: {pod/a: Ready}
- end: powerOff
- observe: {pod/a: Failed}
