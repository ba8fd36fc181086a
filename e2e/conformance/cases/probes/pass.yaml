about: A container whose probes pass is started and ready.
steps:
- pod:
    name: a
    containers:
    - name: main
      command: [httpd, -f, -p, "8080"]
      startupProbe: {exec: {command: ["true"]}, periodSeconds: 2, timeoutSeconds: 10}
      readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 2, timeoutSeconds: 10}
      livenessProbe: {exec: {command: [sh, -c, "exit 0"]}, periodSeconds: 2, timeoutSeconds: 10}
- observe: {pod/a: Ready}
