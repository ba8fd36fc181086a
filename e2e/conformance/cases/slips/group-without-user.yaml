about: A pod's group needs a user.
steps:
- pod:
    name: a
    restartPolicy: Never
    securityContext: {runAsGroup: 1000}
- observe: {pod/a: {event: " | "}}
