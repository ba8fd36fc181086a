about: A pod that the scheduler binds, with the token volume that pods get by default.
steps:
- pod: {name: a, scheduled: true, automountServiceAccountToken: true}
- observe: {pod/a: Ready}
