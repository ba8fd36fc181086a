about: A script runs as the user that the spec gives, under the pod's name.
steps:
- pod:
    name: a
    restartPolicy: Never
    securityContext: {runAsUser: 1234}
    containers:
    - name: main
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        id -u; hostname; echo $HOSTNAME
- observe: {pod/a: Succeeded}
