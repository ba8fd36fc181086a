about: A container keeps its CPU over a kubelet restart and a reboot.
node: {cpuManagerPolicy: static, reservedCpu: 200m, topologyPolicy: single-numa-node}
steps:
- pod: {name: a, containers: [{name: main, resources: {limits: {cpu: 1, memory: 64Mi}}}]}
- wait: {pod/a: Ready}
- begin: kubeletStop
- end: kubeletStop
- pod: {name: b, containers: [{name: main, resources: {limits: {cpu: 1, memory: 64Mi}}}]}
- observe: {pod/b: Failed}
- reboot
- observe: {status/a: {restarted: 1}, podresources/get/a: Exists}
