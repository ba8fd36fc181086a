# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- events/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - "Normal Created spec.containers{other} | Created container: other"
    - Normal Killing spec.containers{main} | Stopping container main
    - Normal Killing spec.containers{other} | Stopping container other
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.containers{other} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - Normal Started spec.containers{other} | Started container other
    - "Warning Evicted | Container main exceeded its local ephemeral storage limit \"1Mi\". "
