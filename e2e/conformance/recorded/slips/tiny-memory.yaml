# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- events/a:
    events:
    - "Warning FailedCreatePodSandBox | Failed to create pod sandbox: rpc error: code = Unknown desc = <start error>"
