about: A container whose readiness probe fails runs on, unready.
steps:
- pod: {name: a, containers: [{name: main, readinessProbe: {exec: {command: ["false"]}, periodSeconds: 2}}, {name: other}]}
- observe: {pod/a: {event: Unhealthy}}
