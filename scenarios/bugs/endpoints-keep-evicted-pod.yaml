# https://github.com/kubernetes/kubernetes/issues/109414
#
# A pod that its node evicts stays as Failed and keeps its IP, which the node may give to another
# pod. 1.23.6 leaves that IP in the Service's Endpoints.
name: an evicted pod leaves its Service's Endpoints
fleet:
  pools: [{name: node, kubelet: {timeScale: 10}}]
  behaviors: [{match: {labels: {app: web}}, stopExitCode: 143}]
steps:
- apply:
  - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: web, labels: {app: web}}
    spec: {containers: [{name: main, image: web}]}
- wait: {get: endpoints/web, path: ".subsets[*].addresses[*].ip", count: 1, save: ip}
- fault: {kind: condition, nodes: [node-0], type: MemoryPressure}
- wait: {get: pod/web, path: ".status['phase','reason','podIP']", equals: [Failed, Evicted, "${ip}"]}
- wait: {get: endpoints/web, path: ".subsets[*].addresses[*].ip", exists: false}
- name: the IP is gone
  wait: {get: endpoints/web, path: ".subsets[*].notReadyAddresses[*].ip", exists: false, within: 10s}
cases:
- {name: 1.23.6, kubernetes: 1.23.6, failsAt: the IP is gone}
- {name: 1.24.3, kubernetes: 1.24.3}
