about: A container runs on, ready, while its preStop hook sleeps.
steps:
- pod: {name: a, kept: true, containers: [{name: main, lifecycle: {preStop: {sleep: {seconds: 15}}}}]}
- wait: {pod/a: Ready}
- delete: pod/a
- observe: {pod/a: {event: Killing}}
- observe: {pod/a: Succeeded}
