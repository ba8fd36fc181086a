about: Host ports clash when their protocol is the same and their addresses overlap.
steps:
- pod: {name: a, containers: [{name: main, ports: [{containerPort: 80, hostPort: 8080, hostIP: 127.0.0.1}]}]}
- wait: {pod/a: Ready}
- pod: {name: any-address, containers: [{name: main, ports: [{containerPort: 80, hostPort: 8080}]}]}
- pod: {name: other-address, containers: [{name: main, ports: [{containerPort: 80, hostPort: 8080, hostIP: 127.0.0.2}]}]}
- pod: {name: udp, containers: [{name: main, ports: [{containerPort: 80, hostPort: 8080, protocol: UDP}]}]}
- pod: {name: sidecar, initContainers: [{name: side, restartPolicy: Always, ports: [{containerPort: 80, hostPort: 8080}]}]}
- observe: {pod/any-address: Failed, pod/other-address: Ready, pod/udp: Ready, pod/sidecar: Failed}
