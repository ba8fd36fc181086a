about: A host name may have 64 characters, with its domain.
steps:
- pod:
    name: a
    restartPolicy: Never
    hostname: a-host-with-quite-a-long-name
    subdomain: and-a-long-subdomain
    setHostnameAsFQDN: true
- observe: {pod/a: {event: Warning}}
