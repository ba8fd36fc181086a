about: A Node is registered with the kubelet's labels, taints, provider ID and reservations.
node:
  pods: 30
  reservedCpu: 250m
  labels: {example.com/rack: r1, topology.kubernetes.io/zone: a}
  taints: [{key: example.com/gpu, value: "yes", effect: NoSchedule}]
  providerId: example://machine
steps:
- observe: {node: Ready}
