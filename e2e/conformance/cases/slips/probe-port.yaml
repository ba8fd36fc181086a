about: A probe that names a port which the container lacks is an error, not a failure.
steps:
- pod:
    name: a
    restartPolicy: Never
    containers: [{name: main, readinessProbe: {httpGet: {port: web}, periodSeconds: 1}, livenessProbe: {tcpSocket: {port: web}, periodSeconds: 1}}]
- observe: {pod/a: {event: Warning}}
