about: A probe that outlasts its timeout fails.
steps:
- pod: {name: a, containers: [{name: main, readinessProbe: {exec: {command: [sleep, "5"]}, periodSeconds: 2}}]}
- observe: {pod/a: {event: Unhealthy}}
