about: An image name with capitals cannot be parsed.
steps:
- pod: {name: a, containers: [{name: main, image: "localhost:5000/Box:1"}]}
- observe: {pod/a: {waiting: InvalidImageName}}
