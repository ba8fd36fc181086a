about: What is optional, or in a volume that no container mounts, may be missing.
steps:
- pod:
    name: a
    volumes: [{name: optional, configMap: {name: absent, optional: true}}, {name: unused, secret: {secretName: absent}}]
    containers:
    - name: main
      volumeMounts: [{name: optional, mountPath: /v}]
      envFrom: [{secretRef: {name: absent, optional: true}}]
- observe: {pod/a: Ready}
