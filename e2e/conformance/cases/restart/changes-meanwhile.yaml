about: A returning kubelet starts the pods that came while it was away, and stops those that were deleted.
node: {}
steps:
- pod: {name: deleted, kept: true}
- wait: {pod/deleted: Ready}
- begin: kubeletStop
- delete: pod/deleted
- pod: {name: new}
- end: kubeletStop
- observe: {pod/deleted: Succeeded, pod/new: Ready}
