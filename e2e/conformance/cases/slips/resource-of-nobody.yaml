about: A variable may not name the resources of a container that the pod lacks.
steps:
- pod:
    name: a
    restartPolicy: Never
    containers: [{name: main, env: [{name: A, valueFrom: {resourceFieldRef: {containerName: none, resource: limits.cpu}}}]}]
- observe: {pod/a: {waiting: CreateContainerConfigError}}
