# https://github.com/kubernetes/kubernetes/issues/107927
#
# While one of a Service's pods is on a Node that has gone, 1.23.6 updates none of its EndpointSlices.
name: a Service's EndpointSlices follow its pods although one's Node has gone
fleet:
  # The pod collector would end this within a minute.
  controlPlane: {controllerManager: {args: ["--controllers=*,-podgc"]}}
  pools: [{name: node, count: 2}]
steps:
- apply:
  - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
  - {apiVersion: v1, kind: Pod, metadata: {name: old, labels: {app: web}}, spec: {nodeName: node-0, containers: &web [{name: main, image: web}]}}
- wait: {get: endpointslices, path: ".endpoints[*].targetRef.name", equals: old, exists: true}
- fault: {kind: delete-node, nodes: [node-0]}
- wait: {get: node/node-0, exists: false}
- wait: {events: node/node-0, reason: RemovingNode, exists: true}
- apply: {apiVersion: v1, kind: Pod, metadata: {name: new, labels: {app: web}}, spec: {nodeName: node-1, containers: *web}}
- wait: {get: pod/new, path: .status.phase, equals: Running}
- name: the new pod is listed
  wait: {get: endpointslices, path: ".endpoints[*].targetRef.name", equals: new, exists: true, within: 10s}
cases:
- {name: 1.23.6, kubernetes: 1.23.6, failsAt: the new pod is listed}
- {name: 1.25.3, kubernetes: 1.25.3}
