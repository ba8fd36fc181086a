# A GPU falls off the bus under one of an Indexed Job's two workers. Its container ends, the driver
# taints the GPU, and that index finishes on the node that had been spare.
name: an Indexed Job outlasts Xid 79
fleet:
  pools: [{name: train, count: 3, gpus: {model: h100, count: 1, api: dra}}]
invariants: all
steps:
- apply:
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaimTemplate
    metadata: {name: gpu}
    spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: train}
    spec:
      completionMode: Indexed
      completions: 2
      parallelism: 2
      template:
        spec:
          restartPolicy: Never
          resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
          containers:
          - {name: main, image: trainer, command: [sh, -c, "nvidia-smi -L; sleep 15"], resources: {claims: [{name: gpu}]}}
- wait: {get: pods, selector: job-name=train, path: .status.phase, equals: Running, count: 2}
- wait: {get: pods, selector: batch.kubernetes.io/job-completion-index=0, path: .spec.nodeName, count: 1, save: node}

- fault: {kind: gpu-xid, xid: 79, nodes: ["${node}"]}
- name: the GPU is tainted
  wait: {get: resourceslices, fields: "spec.nodeName=${node}", path: ".spec.devices[0].taints[0].key", equals: gpu.nvidia.com/xid}
- name: its container ends
  wait: {get: pods, fields: "spec.nodeName=${node}", path: ".status.containerStatuses[0].state.terminated.exitCode", equals: 1}
- name: both indexes finish elsewhere
  wait: {get: pods, fields: status.phase=Succeeded, path: .spec.nodeName, notEquals: "${node}", count: 2, within: 2m}
- wait: {get: job/train, path: ".status['failed','succeeded']", equals: [1, 2]}
