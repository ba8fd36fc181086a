about: Until its initial delay has passed, a probe does not run and its container is unready.
steps:
- pod: {name: readiness, containers: [{name: main, readinessProbe: {exec: {command: ["true"]}, initialDelaySeconds: 1000}}]}
- pod: {name: liveness, containers: [{name: main, livenessProbe: {exec: {command: ["false"]}, initialDelaySeconds: 1000}}]}
- observe: {pod/readiness: Running, pod/liveness: Ready}
