about: A pod that is deleted before its container was made fails, with an unknown status.
steps:
- pod: {name: a, kept: true, containers: [{name: main, image: "localhost:5000/absent:1", imagePullPolicy: Never}]}
- wait: {pod/a: {waiting: ErrImageNeverPull}}
- delete: pod/a
- observe: {pod/a: Failed}
