about: Ephemeral containers start once, and count for neither phase nor readiness.
steps:
- pod: {name: a}
- wait: {pod/a: Ready}
- patch:
    object: pod/a
    subresource: ephemeralcontainers
    with: {spec: {ephemeralContainers: [{name: stays, image: $IMAGE, command: [sleep, "1000"]}, {name: fails, image: $IMAGE, command: ["false"]}]}}
- observe: {pod/a: {has: {status: {ephemeralContainerStatuses: [{state: {terminated: {}}}, {state: {running: {}}}]}}}}
