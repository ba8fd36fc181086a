about: A pull secret that does not exist is worth a warning.
steps:
- pod:
    name: a
    restartPolicy: Never
    imagePullSecrets: [{name: none}, {name: other}]
- observe: {pod/a: Ready}
