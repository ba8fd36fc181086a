# A GPU fails under a training Job. Kubernetes only stops offering the device; the pod goes on until
# its own process crashes. The Job's next pod must then get a healthy GPU.
name: a training Job moves off a GPU that fails
fleet:
  pools: [{name: gpu, count: 2, devicePlugins: [{resource: nvidia.com/gpu, count: 1}]}]
invariants: all
steps:
- apply:
    apiVersion: batch/v1
    kind: Job
    metadata: {name: train}
    spec:
      template:
        spec:
          restartPolicy: Never
          containers: [{name: main, image: trainer, resources: {limits: {nvidia.com/gpu: 1}}}]
- wait: {get: pods, selector: job-name=train, path: .status.phase, equals: Running}
- wait: {get: pods, selector: job-name=train, path: .spec.nodeName, count: 1, save: node}

- fault: {kind: device-unhealthy, nodes: ["${node}"], resource: nvidia.com/gpu}
- wait: {get: "node/${node}", path: .status.allocatable.nvidia\.com/gpu, equals: 0}
- name: the pod does not notice
  hold: {get: pods, selector: job-name=train, path: .status.phase, equals: Running, for: 1s}

- fault: {kind: container-exit, nodes: ["${node}"], labels: {job-name: train}, exitCode: 1}
- name: a new pod runs on the other node
  wait:
    get: pods
    selector: job-name=train
    fields: status.phase=Running
    path: .spec.nodeName
    notEquals: ${node}
    within: 2m  # the Job controller backs off for 10 s
    save: spare

- fault: {kind: container-exit, nodes: ["${spare}"], labels: {job-name: train}, exitCode: 0}
- wait: {get: job/train, path: ".status['failed','succeeded']", equals: [1, 1]}
