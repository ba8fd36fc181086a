about: A pod waits, without a sandbox, for a claim that is missing, not made yet, or not reserved for it.
steps:
- claim: {name: unreserved, requests: {one: nobody}}
- pod: {name: missing, resourceClaims: [{name: gpu, resourceClaimName: absent}]}
- pod: {name: not-made, resourceClaims: [{name: gpu, resourceClaimTemplateName: absent}]}
- pod: {name: unreserved, resourceClaims: [{name: gpu, resourceClaimName: unreserved}]}
- observe: {pod/missing: {event: FailedPrepare}, pod/not-made: {event: FailedPrepare}, pod/unreserved: {event: FailedPrepare}}
