about: While a postStart hook runs, the status is that of before the sync, whatever has started since.
steps:
- pod: {name: alone, containers: [{name: first}, {name: slow, lifecycle: {postStart: {sleep: {seconds: 25}}}}]}
- pod:
    name: after-init
    initContainers: [{name: init, command: ["true"]}]
    containers: [{name: slow, lifecycle: {postStart: {sleep: {seconds: 25}}}}]
- observe: {pod/alone: {event: Started container slow}, pod/after-init: {event: Started container slow}}
- observe: {pod/alone: Ready, pod/after-init: Ready}
