name: every step and check
vars:
  replicas: 2
  tricky: "a  b; $(exit 9) 'c"
fleet:
  pools: [{name: gpu, count: 2, devicePlugins: [{resource: example.com/gpu, count: 2}]}]
  behaviors: [{match: {namespace: default, name: slow}, stopAfter: 1h}]
steps:
# A kind that is defined in the same run, by each of its names.
- apply:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Widget, plural: widgets, shortNames: [wd]}
      versions:
      - name: v1
        served: true
        storage: true
        subresources: {status: {}}
        schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
  - {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {size: 1, old: true}}
- wait: {get: wd/a, path: .spec.old, equals: true}
- apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {size: 2}}
- wait: {get: Widget/a, path: .spec, equals: {size: 2}}
- patch: {target: widgets.example.com/a, subresource: status, merge: {status: {done: true}}}
- patch: {target: widget.v1.example.com/a, json: [{op: replace, path: /spec/size, value: 3}]}
- wait: {get: widgets, path: "{['spec','status'].*}", equals: [3, true]}

- apply:
  - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {generateName: made-, finalizers: [example.com/never]}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: default}
    spec:
      replicas: ${replicas}
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          nodeSelector: {kubernetes.io/hostname: gpu-1}
          containers: [{name: main, image: web, ports: [{containerPort: 80}], resources: {limits: {example.com/gpu: 1}}}]
- wait: {get: po, selector: {app: web}, path: .status.phase, equals: Running, count: "${replicas}"}
- wait: {get: pods, fields: spec.nodeName=gpu-1, path: .spec.nodeName, equals: gpu-1, save: node}
- wait: {get: nodes, equals: 2}
- wait: {get: nodes, path: "{.items[*].metadata.name}", equals: [gpu-0, gpu-1]}
- hold: {get: secrets, namespace: kube-public, fields: type=absent, path: .type, count: 0, for: 10ms}
- wait: {calls: Allocate, equals: 2}
- wait: {calls: Allocate, node: "${node}", plugin: example.com/gpu, path: ".request..devicesIds", count: 2}
- hold: {calls: Allocate, node: gpu-0, equals: 0, for: 100ms}
- hold: {calls: Allocate, path: .error, exists: false, for: 100ms}
- wait: {node: gpu-1, path: ".pods[*].name", matches: ^web-, count: 2}
- wait: {events: node/gpu-1, reason: Starting, type: Normal, atLeast: 1}
- hold: {get: deploy/web, path: .metadata.deletionTimestamp, exists: false, for: 100ms}
- hold: {get: pods, selector: app=absent, count: 0, neverSeen: true, for: 100ms}

- patch: {target: deploy/web, subresource: scale, merge: {spec: {replicas: 1}}}
- wait: {get: pods, selector: app=web, count: 1}
- wait: {get: pods, selector: app=web, path: .metadata.name, save: pod}
- evict: pod/${pod}
- wait: {get: "pod/${pod}", exists: false}

- apply: {apiVersion: v1, kind: Pod, metadata: {name: slow}, spec: {nodeName: gpu-0, containers: [{name: main, image: app}]}}
- wait: {get: pod/slow, path: .status.phase, equals: Running}
- patch: {get: pod/slow, strategic: {metadata: {labels: {seen: "yes"}}}}
- delete: {target: pods, selector: seen=yes, grace: 10m}
- hold: {get: pod/slow, path: .metadata.deletionGracePeriodSeconds, equals: 600, for: 200ms}
- delete: {get: pod/slow, force: true}
- wait: {get: pod/slow, exists: false, within: 0s}

# Calls are in the order of time, not of nodes.
- apply:
    apiVersion: v1
    kind: Pod
    metadata: {name: last}
    spec: {nodeName: gpu-0, containers: [{name: main, image: app, resources: {limits: {example.com/gpu: "2"}}}]}
- wait: {get: pod/last, path: .status.phase, equals: Running}
- wait: {calls: Allocate, node: gpu-0, path: .time, count: 1, save: latest}
- wait: {calls: Allocate, node: gpu-1, path: .time, exists: true, save: earliest}
- wait: {calls: Allocate, path: .time, exists: true, save: first}
- run: test ${first} = ${earliest} -a ${first} != ${latest}
- {name: exit, fault: {kind: container-exit, pool: gpu, pod: last}}
- wait: {fault: exit, path: ".progress[*].containers", equals: [1, 0]}

- name: cut
  fault: {kind: partition, pool: gpu, count: 1}
- hold: {fault: cut, state: active, for: 100ms}
- wait: {fault: cut, path: .nodes, count: 1}
- heal: {fault: cut}
- wait: {fault: cut, state: recovered}
- scale: {pool: gpu, count: 3}
- wait: {get: no/gpu-2, path: .status.allocatable.example\.com/gpu, atLeast: 2}

- run: {command: "printf %s ${tricky}", save: printed}
- run: [test, "${printed}", "=", "${tricky}"]
- run: {command: [sh, -c, "exit $CODE"], env: {CODE: 4}, exitCode: 4}
- run: {command: [grep, -q, "${namespace}\\|fauxlet", "${kubeconfig}"]}
- run: test gpu-0 = ${prefix}gpu-0
- name: controller
  start: echo starting; echo serving ${node}; sleep 1000
- wait: {output: controller, matches: ^serving gpu-1$}
- hold: {output: controller, notMatches: panic, for: 100ms}
- sleep: 10ms
