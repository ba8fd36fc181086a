# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    events:
    - Warning SupplementalGroupsPolicyNotSupported | SupplementalGroupsPolicy=Strict is not supported in this node
    status:
      message: "Pod was rejected: SupplementalGroupsPolicy=Strict is not supported in this node"
      observedGeneration: 1
      phase: Failed
      qosClass: BestEffort
      reason: SupplementalGroupsPolicyNotSupported
      startTime: <time>
