about: Under OnFailure, only the containers that had not succeeded restart.
node: {}
steps:
- pod: {name: a, restartPolicy: OnFailure, containers: [{name: done, command: ["true"]}, {name: running}]}
- observe: {pod/a: {has: {status: {containerStatuses: [{ready: true}, {state: {terminated: {}}}]}}}}
- reboot
- observe: {pod/a: {restarted: 1}}
