about: A rejection shows what becomes of the conditions that a pod came with.
steps:
- pod: {name: a, scheduled: true, securityContext: {sysctls: [{name: net.core.somaxconn, value: "1024"}]}}
- observe: {pod/a: Failed}
