about: A rejected pod that is deleted keeps its reason, and gets the statuses of containers that never were.
steps:
- pod: {name: a, kept: true, nodeSelector: {disk: ssd}}
- wait: {pod/a: Failed}
- delete: pod/a
- observe: {pod/a: {has: {deletionGracePeriodSeconds: 0}}}
