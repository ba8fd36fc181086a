about: A claim that stands for a template must belong to the pod.
steps:
- claim: {name: foreign, requests: {one: nobody}}
- pod: {name: a, resourceClaims: [{name: gpu, resourceClaimTemplateName: absent}]}
- wait: {pod/a: {event: FailedPrepare}}
- patch: {object: pod/a, subresource: status, with: {status: {resourceClaimStatuses: [{name: gpu, resourceClaimName: foreign}]}}}
- sleep: 1
- touch: pod/a
- observe: {pod/a: {event: not owner}}
