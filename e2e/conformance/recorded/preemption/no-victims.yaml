# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/critical:
    events:
    - "Warning UnexpectedAdmissionError | Unexpected error while attempting to recover from admission failure: preemption: error finding a set of pods to preempt: no set of running pods found to reclaim resources: [(res: cpu, q: 1000), ]"
    status:
      message: "Pod was rejected: Unexpected error while attempting to recover from admission failure: preemption: error finding a set of pods to preempt: no set of running pods found to reclaim resources: [(res: cpu, q: 1000), ]"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: UnexpectedAdmissionError
      startTime: <time>
  pod/misplaced:
    events:
    - "Warning NodeAffinity | Predicate NodeAffinity failed: node(s) didn't match Pod's node affinity/selector"
    status:
      message: "Pod was rejected: Predicate NodeAffinity failed: node(s) didn't match Pod's node affinity/selector"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: NodeAffinity
      startTime: <time>
