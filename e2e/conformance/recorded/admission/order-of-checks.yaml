# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/cpu-or-selector:
    events:
    - "Warning OutOfcpu | Node didn't have enough resource: cpu, requested: 5000, used: 0, capacity: 4000"
    status:
      message: "Pod was rejected: Node didn't have enough resource: cpu, requested: 5000, used: 0, capacity: 4000"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: OutOfcpu
      startTime: <time>
  pod/groups-or-cpu:
    events:
    - Warning SupplementalGroupsPolicyNotSupported | SupplementalGroupsPolicy=Strict is not supported in this node
    status:
      message: "Pod was rejected: SupplementalGroupsPolicy=Strict is not supported in this node"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: SupplementalGroupsPolicyNotSupported
      startTime: <time>
  pod/label-or-os:
    events:
    - Warning PodOSSelectorNodeLabelDoesNotMatch | Failed to admit pod as the `kubernetes.io/os` label doesn't match node label
    status:
      message: "Pod was rejected: Failed to admit pod as the `kubernetes.io/os` label doesn't match node label"
      observedGeneration: 1
      phase: Failed
      qosClass: BestEffort
      reason: PodOSSelectorNodeLabelDoesNotMatch
      startTime: <time>
  pod/os-or-cpu:
    events:
    - Warning PodOSNotSupported | Failed to admit pod as the OS field doesn't match node OS
    status:
      message: "Pod was rejected: Failed to admit pod as the OS field doesn't match node OS"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: PodOSNotSupported
      startTime: <time>
  pod/port-or-apparmor:
    events:
    - "Warning NodePorts | Predicate NodePorts failed: node(s) didn't have free ports for the requested pod ports"
    status:
      message: "Pod was rejected: Predicate NodePorts failed: node(s) didn't have free ports for the requested pod ports"
      observedGeneration: 1
      phase: Failed
      qosClass: BestEffort
      reason: NodePorts
      startTime: <time>
  pod/selector-or-port:
    events:
    - "Warning NodeAffinity | Predicate NodeAffinity failed: node(s) didn't match Pod's node affinity/selector"
    status:
      message: "Pod was rejected: Predicate NodeAffinity failed: node(s) didn't match Pod's node affinity/selector"
      observedGeneration: 1
      phase: Failed
      qosClass: BestEffort
      reason: NodeAffinity
      startTime: <time>
  pod/sysctl-or-label:
    events:
    - "Warning SysctlForbidden | forbidden sysctl: \"net.core.somaxconn\" not allowlisted"
    status:
      message: "Pod was rejected: forbidden sysctl: \"net.core.somaxconn\" not allowlisted"
      observedGeneration: 1
      phase: Failed
      qosClass: BestEffort
      reason: SysctlForbidden
      startTime: <time>
