about: A pod runs while any container does, and fails in the end if any failed.
steps:
- pod: {name: a, kept: true, restartPolicy: Never, containers: [{name: fails, command: ["false"]}, {name: stays}]}
- observe: {pod/a: {has: {status: {containerStatuses: [{state: {terminated: {}}}, {ready: true}]}}}}
- delete: pod/a
- observe: {pod/a: Failed}
