# https://github.com/kubernetes/kubernetes/issues/125579
#
# After a reboot the kubelet admits its pods again without waiting for device plugins. A plugin that
# runs as a DaemonSet comes too late, and the pods that hold its devices fail for good.
name: a reboot fails a pod whose device plugin comes back late
fleet:
  pools:
  - {name: late, devicePlugins: [{resource: example.com/gpu, count: 1}]}
  - {name: early, devicePlugins: [{resource: example.com/gpu, count: 1, startsFirst: true}]}
steps:
- apply:
  - apiVersion: v1
    kind: Pod
    metadata: {name: loser}
    spec:
      nodeSelector: {fauxlet.dev/pool: late}
      containers: &gpu [{name: main, image: trainer, resources: {limits: {example.com/gpu: 1}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: survivor}
    spec: {nodeSelector: {fauxlet.dev/pool: early}, containers: *gpu}
- wait: {get: pods, path: .status.phase, equals: Running, count: 2}
- name: outage
  fault: {kind: reboot, nodes: [late-0, early-0]}
- wait: {fault: outage, state: recovered}
- wait: {get: pod/loser, path: ".status['phase','reason']", equals: [Failed, UnexpectedAdmissionError]}
- wait: {get: pod/loser, path: .status.message, matches: no healthy devices present}
- wait: {get: node/late-0, path: .status.allocatable.example\.com/gpu, equals: 1}
- name: the device is back, but the pod is not
  hold: {get: pod/loser, path: .status.phase, equals: Failed, for: 2s}
- wait: {get: pod/survivor, path: ".status.containerStatuses[0]['restartCount','ready']", equals: [1, true]}
- name: the other pod got its device from the checkpoint
  wait: {calls: Allocate, node: early-0, equals: 1}
