about: A preStop hook that fails gives an event, and the container is stopped all the same.
steps:
- pod: {name: a, kept: true, containers: [{name: main, lifecycle: {preStop: {exec: {command: ["false"]}}}}]}
- wait: {pod/a: Ready}
- delete: pod/a
- observe: {pod/a: Succeeded}
