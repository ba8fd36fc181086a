about: Of two failing checks, the earlier one gives the reason.
steps:
- pod: {name: holder, containers: [{name: main, ports: [{containerPort: 80, hostPort: 8081}]}]}
- wait: {pod/holder: Ready}
- pod:
    name: sysctl-or-label
    metadata: {labels: {kubernetes.io/os: windows}}
    securityContext: {sysctls: [{name: net.core.somaxconn, value: "1024"}]}
- pod: {name: label-or-os, metadata: {labels: {kubernetes.io/os: windows}}, os: {name: windows}}
- pod: {name: os-or-cpu, os: {name: windows}, containers: [{name: main, resources: {requests: {cpu: 5}}}]}
- pod:
    name: groups-or-cpu
    securityContext: {supplementalGroupsPolicy: Strict}
    containers: [{name: main, resources: {requests: {cpu: 5}}}]
- pod: {name: cpu-or-selector, nodeSelector: {disk: ssd}, containers: [{name: main, resources: {requests: {cpu: 5}}}]}
- pod: {name: selector-or-port, nodeSelector: {disk: ssd}, containers: [{name: main, ports: [{containerPort: 80, hostPort: 8081}]}]}
- pod:
    name: port-or-apparmor
    securityContext: {appArmorProfile: {type: RuntimeDefault}}
    containers: [{name: main, ports: [{containerPort: 80, hostPort: 8081}]}]
- observe:
    pod/sysctl-or-label: Failed
    pod/label-or-os: Failed
    pod/os-or-cpu: Failed
    pod/groups-or-cpu: Failed
    pod/cpu-or-selector: Failed
    pod/selector-or-port: Failed
    pod/port-or-apparmor: Failed
