about: A restarted kubelet keeps its boot ID, and does not put back the labels and taints of its registration.
node:
  labels: {example.com/rack: r1}
  taints: [{key: example.com/new, value: "yes", effect: NoSchedule}]
steps:
- observe: {node: Ready}
- patch: {object: node, with: {metadata: {labels: {example.com/rack: null}}, spec: {taints: null}}}
- restartKubelet
- observe: {node: Ready}
