about: A new image restarts the container, under Never too.
steps:
- pod: {name: always}
- pod: {name: never, restartPolicy: Never}
- wait: {pod/always: Ready, pod/never: Ready}
- patch: {object: pod/always, with: {spec: {containers: [{name: main, image: "localhost:5000/changed:1"}]}}}
- patch: {object: pod/never, with: {spec: {containers: [{name: main, image: "localhost:5000/changed:2"}]}}}
- observe: {pod/always: {restarted: 1}, pod/never: {restarted: 1}}
