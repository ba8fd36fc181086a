about: A NoExecute taint must be tolerated, and a NoSchedule taint is ignored.
node:
  taints: [{key: example.com/soft, value: x, effect: NoSchedule}]
steps:
- pod: {name: soft}
- observe: {pod/soft: Ready}
- patch: {object: node, with: {spec: {taints: [{key: example.com/hard, value: x, effect: NoExecute}]}}}
- wait: {pod/soft: Gone}
- pod: {name: tolerant, tolerations: [{key: example.com/hard, value: x}]}
# The taint controller deletes this pod as the kubelet rejects it, so only the event is certain.
- pod: {name: intolerant, kept: true, tolerations: [{key: example.com/hard, value: other}]}
- wait: {pod/intolerant: {event: TaintToleration}}
- patch: {object: pod/intolerant, with: {metadata: {finalizers: null}}}
- observe: {pod/tolerant: Ready, pod/intolerant: Gone}
