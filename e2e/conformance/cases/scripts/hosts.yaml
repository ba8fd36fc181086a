about: /etc/hosts has the pod's own names and its aliases.
steps:
- pod:
    name: a
    restartPolicy: Never
    hostname: web
    subdomain: shop
    hostAliases: [{ip: 9.9.9.9, hostnames: [db, cache]}]
    containers:
    - name: main
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        grep -v "^1[0-9][.0-9]" /etc/hosts
        grep -w web /etc/hosts | cut -f2-
- observe: {pod/a: Succeeded}
