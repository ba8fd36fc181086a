# https://github.com/kubernetes-sigs/dra-example-driver/issues/263
#
# Force-deleting a pod frees its device in the API at once, while the node is still stopping it. The
# driver is asked to prepare the device for the next pod before it has been told to let go of it.
name: a force-deleted pod's device is prepared again before it is unprepared
fleet:
  pools: [{name: gpu, draDrivers: [{name: gpu.example.com, count: 1}]}]
  behaviors: [{match: {labels: {app: slow}}, stopAfter: 1h}]
steps:
- apply:
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaimTemplate
    metadata: {name: gpu}
    spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: slow}
    spec:
      selector: {matchLabels: {app: slow}}
      template:
        metadata: {labels: {app: slow}}
        spec:
          terminationGracePeriodSeconds: 3600
          resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
          containers: [{name: main, image: trainer, resources: {claims: [{name: gpu}]}}]
- wait: {get: pods, selector: app=slow, path: .status.phase, equals: Running}
- wait: {get: pods, selector: app=slow, path: .metadata.name, count: 1, save: pod}
- wait: {get: resourceclaims, path: .metadata.name, count: 1, save: claim}
# A stop that has begun keeps its grace period. One that force begins would be over in two seconds.
- delete: pod/${pod}
- wait: {events: "pod/${pod}", reason: Killing, exists: true}
- delete: {target: "pod/${pod}", force: true}
- wait: {calls: NodePrepareResources, node: gpu-0, equals: 2}
# Only now does the old container give in.
- fault: {kind: container-exit, nodes: [gpu-0], pod: "${pod}", exitCode: 143}
- name: prepare comes before unprepare
  wait:
    calls: [NodePrepareResources, NodeUnprepareResources]
    node: gpu-0
    path: .rpc
    equals: [NodePrepareResources, NodePrepareResources, NodeUnprepareResources]
- wait: {calls: NodeUnprepareResources, node: gpu-0, path: ".request.claims[*].name", equals: "${claim}"}
