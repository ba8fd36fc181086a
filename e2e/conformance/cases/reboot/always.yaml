about: Under Always, a container that lost its power restarts in a new sandbox.
node: {}
steps:
- pod: {name: a}
- pod: {name: host, hostNetwork: true}
- observe: {pod/a: Ready, pod/host: Ready}
- reboot
- observe: {pod/a: {restarted: 1}, pod/host: {restarted: 1}}
