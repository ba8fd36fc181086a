about: A plain pod runs, and is removed once it is deleted and has stopped.
steps:
- pod: {name: a}
- observe: {pod/a: Ready}
- delete: pod/a
- observe: {pod/a: Gone}
