about: An image that the node lacks is pulled once, and the policy Always pulls it again.
steps:
- pod: {name: first, containers: [{name: main, image: "localhost:5000/pulled:1"}]}
- wait: {pod/first: Ready}
- pod: {name: second, containers: [{name: main, image: "localhost:5000/pulled:1"}]}
- pod: {name: always, containers: [{name: main, image: "localhost:5000/pulled:1", imagePullPolicy: Always}]}
- observe: {pod/first: Ready, pod/second: Ready, pod/always: Ready}
