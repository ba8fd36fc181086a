# https://github.com/kubernetes/kubernetes/pull/110639
#
# While a pod's Node is missing, the EndpointSlice controller leaves the pod out and tries again, with a
# back-off that doubles at each change to the Service's pods. The Node's return does not end that wait,
# so a Ready pod gets no traffic for minutes: here for more than eight, after an absence of seconds.
# The changes must outrun the controller's first retries: on a busy machine the wait may be short, and the pod listed.
name: a pod is listed again once its Node is back
fleet:
  pools: [{name: node, count: 2}]
steps:
- apply:
  - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
  - {apiVersion: v1, kind: Pod, metadata: {name: old, labels: {app: web}}, spec: {nodeName: node-0, containers: &web [{name: main, image: web}]}}
- wait: {get: endpointslices, path: ".endpoints[*].targetRef.name", equals: old, exists: true}
- fault: {kind: delete-node, nodes: [node-0]}
- wait: {events: node/node-0, reason: RemovingNode, exists: true}
- repeat:
    times: 6
    steps:
    - apply: {apiVersion: v1, kind: Pod, metadata: {name: "new-${index}", labels: {app: web}}, spec: {nodeName: node-1, containers: *web}}
    - wait: {get: endpointslices, path: ".endpoints[*].targetRef.name", equals: "new-${index}", exists: true}
- hold: {get: endpointslices, path: ".endpoints[*].targetRef.name", equals: old, exists: false, for: 3s}
- name: return
  fault: {kind: kubelet-restart, nodes: [node-0]}
- wait: {fault: return, state: recovered}
- wait: {get: pod/old, path: ".status.conditions[?(@.type=='Ready')].status", equals: "True"}
- name: the pod is listed
  wait: {get: endpointslices, path: ".endpoints[*].targetRef.name", equals: old, exists: true, within: 20s}
cases:
- {name: 1.34.3, kubernetes: 1.34.3, failsAt: the pod is listed}
