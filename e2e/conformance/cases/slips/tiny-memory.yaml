about: A memory limit of 100m is a tenth of a byte.
node: {}
steps:
- pod: {name: a, restartPolicy: Never, containers: [{name: main, resources: {limits: {memory: 100m}}}]}
- observe: {events/a: {event: Warning}}
