about: A restarted container's probes wait out their initial delay again.
node: {}
steps:
- pod: {name: a, containers: [{name: main, readinessProbe: {exec: {command: ["true"]}, initialDelaySeconds: 15, periodSeconds: 1, timeoutSeconds: 10}}]}
- wait: {pod/a: Ready}
- reboot
- observe: {pod/a: {restarted: 1}}
- observe: {pod/a: Ready}
