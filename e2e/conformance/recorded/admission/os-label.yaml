# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    events:
    - Warning PodOSSelectorNodeLabelDoesNotMatch | Failed to admit pod as the `kubernetes.io/os` label doesn't match node label
    status:
      message: "Pod was rejected: Failed to admit pod as the `kubernetes.io/os` label doesn't match node label"
      observedGeneration: 1
      phase: Failed
      qosClass: BestEffort
      reason: PodOSSelectorNodeLabelDoesNotMatch
      startTime: <time>
