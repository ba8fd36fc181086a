about: A cordoned node says so in an event, and still admits a pod that is bound to it.
node: {}
steps:
- patch: {object: node, with: {spec: {unschedulable: true}}}
- wait: {node: {event: NodeNotSchedulable}}
- pod: {name: a}
- observe: {pod/a: Ready}
- patch: {object: node, with: {spec: {unschedulable: null}}}
- observe: {node: {event: NodeSchedulable}}
