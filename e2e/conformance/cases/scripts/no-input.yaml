about: A shell with no script ends at once, unless its input stays open.
steps:
- pod: {name: closed, restartPolicy: Never, containers: [{name: main, command: [sh]}]}
- pod: {name: open, restartPolicy: Never, containers: [{name: main, command: [cat], stdin: true}]}
- observe: {pod/closed: Succeeded, pod/open: Ready}
