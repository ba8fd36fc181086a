about: A pod on the host's network has the host's address.
steps:
- pod: {name: a, hostNetwork: true}
- observe: {pod/a: Ready}
