about: The time that a pod spends waiting counts towards its deadline.
steps:
- pod: {name: a, activeDeadlineSeconds: 8, containers: [{name: main, image: "localhost:5000/absent:1", imagePullPolicy: Never}]}
- sleep: 9
- touch: pod/a
- observe: {pod/a: Failed}
