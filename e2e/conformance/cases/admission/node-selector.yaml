about: A node selector and a required node affinity must match; a preferred one need not.
steps:
- pod: {name: selector, nodeSelector: {disk: ssd}}
- pod:
    name: required
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: NotIn, values: [$NODE]}]}]
- pod:
    name: preferred
    affinity:
      nodeAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 1, preference: {matchExpressions: [{key: disk, operator: Exists}]}}
- observe: {pod/selector: Failed, pod/required: Failed, pod/preferred: Ready}
