about: The cluster's name server counts toward the three that a pod may have.
steps:
- pod:
    name: a
    restartPolicy: Never
    dnsConfig: {nameservers: [192.0.2.1, 192.0.2.2, 192.0.2.3]}
- observe: {pod/a: Ready}
