about: containerd 1.7 cannot keep to the Strict policy for supplemental groups.
steps:
- pod: {name: a, securityContext: {supplementalGroupsPolicy: Strict}}
- observe: {pod/a: Failed}
