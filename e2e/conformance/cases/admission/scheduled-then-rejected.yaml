about: A rejection drops the condition that the scheduler set.
steps:
- pod: {name: a, scheduled: true, securityContext: {sysctls: [{name: net.core.somaxconn, value: "1024"}]}}
- observe: {pod/a: Failed}
