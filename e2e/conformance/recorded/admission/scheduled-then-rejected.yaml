# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    events:
    - "Warning SysctlForbidden | forbidden sysctl: \"net.core.somaxconn\" not allowlisted"
    status:
      message: "Pod was rejected: forbidden sysctl: \"net.core.somaxconn\" not allowlisted"
      observedGeneration: 1
      phase: Failed
      qosClass: BestEffort
      reason: SysctlForbidden
      startTime: <time>
