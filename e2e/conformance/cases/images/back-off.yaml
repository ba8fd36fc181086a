about: A pull that fails is backed off.
steps:
- pod:
    name: a
    behavior: {pullError: "failed to pull and unpack image that is not found"}
    containers: [{name: main, image: "localhost:5000/absent:1"}]
- wait: {pod/a: {event: ErrImagePull}}
- sleep: 1
- touch: pod/a
- sleep: 1
- touch: pod/a
- observe: {pod/a: {waiting: ImagePullBackOff}}
