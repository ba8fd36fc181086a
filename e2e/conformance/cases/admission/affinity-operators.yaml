about: Any one term must match in all its expressions and fields, and an empty term matches nothing.
node: {labels: {example.com/cores: "8"}}
steps:
- pod:
    name: second-term
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchExpressions: [{key: example.com/cores, operator: DoesNotExist}]
          - matchExpressions:
            - {key: example.com/cores, operator: Gt, values: ["7"]}
            - {key: example.com/cores, operator: Lt, values: ["10"]}
            - {key: example.com/other, operator: NotIn, values: [x]}
            matchFields: [{key: metadata.name, operator: In, values: [$NODE]}]
- pod:
    name: not-greater
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [{key: example.com/cores, operator: Gt, values: ["8"]}]}]
- pod:
    name: empty-term
    affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{}]}}}
- observe: {pod/second-term: Ready, pod/not-greater: Failed, pod/empty-term: Failed}
