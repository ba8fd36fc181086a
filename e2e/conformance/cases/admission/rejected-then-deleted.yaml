about: A rejected pod that is deleted keeps its status.
steps:
- pod: {name: a, kept: true, nodeSelector: {disk: ssd}}
- wait: {pod/a: Failed}
- delete: pod/a
- observe: {pod/a: {has: {deletionGracePeriodSeconds: 0}}}
