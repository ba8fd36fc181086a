about: A sidecar adds to the containers, and to the init containers after it but not before it.
steps:
- pod:
    name: with-main
    initContainers: [{name: side, restartPolicy: Always, resources: {requests: {cpu: 2}}}]
    containers: [{name: main, resources: {requests: {cpu: 3}}}]
- pod:
    name: init-after
    initContainers:
    - {name: side, restartPolicy: Always, resources: {requests: {cpu: 2}}}
    - {name: init, resources: {requests: {cpu: 7}}}
    containers: [{name: main, resources: {requests: {cpu: 1}}}]
- pod:
    name: init-before
    initContainers:
    - {name: init, resources: {requests: {cpu: 7}}}
    - {name: side, restartPolicy: Always, resources: {requests: {cpu: 2}}}
    containers: [{name: main, resources: {requests: {cpu: 1}}}]
- observe: {pod/with-main: Failed, pod/init-after: Failed, pod/init-before: Failed}
