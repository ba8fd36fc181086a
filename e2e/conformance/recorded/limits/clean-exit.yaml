# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- events/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Killing spec.containers{main} | Stopping container main
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - "Warning Evicted | Pod ephemeral local storage usage exceeds the total limit of containers 10Mi. "
