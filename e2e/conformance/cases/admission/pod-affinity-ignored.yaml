about: Anti-affinity between pods is the scheduler's business.
steps:
- pod: {name: a, metadata: {labels: {app: lonely}}}
- wait: {pod/a: Ready}
- pod:
    name: b
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: lonely}}}
- observe: {pod/b: Ready}
