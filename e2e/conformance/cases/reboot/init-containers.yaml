about: Init containers run again in the new sandbox, before the containers restart.
node: {}
steps:
- pod: {name: a, initContainers: [{name: init, command: [sleep, "15"]}]}
- observe: {pod/a: Ready}
- reboot
- observe: {pod/a: {restarted: 1}}
- observe: {pod/a: Ready}
