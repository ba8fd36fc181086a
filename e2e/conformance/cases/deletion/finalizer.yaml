about: A deleted pod with another's finalizer stops, and stays until that is removed.
steps:
- pod: {name: a, kept: true}
- wait: {pod/a: Ready}
- delete: pod/a
- observe: {pod/a: {has: {deletionGracePeriodSeconds: 0}}}
- patch: {object: pod/a, with: {metadata: {finalizers: null}}}
- observe: {pod/a: Gone}
