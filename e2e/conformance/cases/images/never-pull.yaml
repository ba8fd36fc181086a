about: Under the policy Never a missing image is an error, until the pod is given one that is there.
steps:
- pod: {name: a, containers: [{name: main, image: "localhost:5000/absent:1", imagePullPolicy: Never}]}
- observe: {pod/a: {waiting: ErrImageNeverPull}}
- patch: {object: pod/a, with: {spec: {containers: [{name: main, image: $IMAGE}]}}}
- observe: {pod/a: Ready}
