about: A hook that names such a port fails.
steps:
- pod:
    name: a
    restartPolicy: Never
    terminationGracePeriodSeconds: 2
    containers: [{name: main, lifecycle: {postStart: {httpGet: {port: web}}}}]
- observe: {pod/a: {event: Warning}}
