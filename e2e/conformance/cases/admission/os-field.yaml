about: A pod for another operating system is rejected.
steps:
- pod: {name: windows, os: {name: windows}}
- pod: {name: linux, os: {name: linux}}
- observe: {pod/windows: Failed, pod/linux: Ready}
