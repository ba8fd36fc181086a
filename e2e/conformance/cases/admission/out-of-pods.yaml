about: The pod count comes before every other resource, and a finished pod does not count.
node: {pods: 2}
steps:
- pod: {name: done, restartPolicy: Never, containers: [{name: main, command: ["true"]}]}
- wait: {pod/done: Succeeded}
- pod: {name: a}
- pod: {name: b}
- wait: {pod/a: Ready, pod/b: Ready}
- pod: {name: c, containers: [{name: main, resources: {requests: {cpu: 100}}}]}
- observe: {pod/c: Failed}
