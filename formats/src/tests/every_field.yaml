name: lab
defaultStorageClass: false
pools:
- name: gpu
  count: 100
  capacity: {cpu: 64, memory: 512Gi, example.com/dongle: 4}
  reserved: {cpu: 500m}
  labels: {topology.kubernetes.io/zone: [a, b, c], spot: no}
  annotations: {Example.com/Note: café}
  taints: [{key: nvidia.com/gpu, value: 1.30, effect: NoSchedule}]
  providerID: "fake://{node}"
  internalIP: true
  images: [busybox]
  nodeInfo:
    architecture: arm64
    operatingSystem: windows
    osImage: Some OS
    kernelVersion: 5.10
    containerRuntimeVersion: cri-o://1.30.0
  kubelet:
    version: 1.30
    featureGates: {ResourceHealthStatus: true}
    quirks: {sidecars: false}
    leaseInterval: 1m
    timeScale: 2.5
    events: warnings
    topologyPolicy: single-numa-node
    topologyScope: pod
    shutdownGracePeriod: 1m
    shutdownGracePeriodCriticalPods: 15s
    maxContainerRestartPeriod: 20s
    allowedUnsafeSysctls: [kernel.msg*, net.*]
    externalCloudProvider: true
    appArmor: true
  timing: {boot: 20s..40s, networkReady: 1.5s, pluginStart: 250ms}
  transport: unix
  devicePlugins:
  - {resource: amd.com/gpu, count: 8, numaNodes: 2, preStart: true, preferredAllocation: true, startsFirst: true}
  - {command: [./bin/plugin, "{root}/device-plugins"], env: {NODE: "{node}"}, mountNamespace: true}
  csiDrivers:
  - name: ebs.csi.aws.com
    maxVolumes: 25
    topologyKeys: [topology.ebs.csi.aws.com/zone]
    delays: {provision: 1s, attach: 2s..5s, detach: 3s, expand: 4s, delete: 5s}
  draDrivers:
  - name: tpu.example.com
    count: 4
    attributes: {model: H100, cores: 8, serial: "8", mig: true, driver: {version: 1.2.3-rc.1}}
    capacity: {memory: 80Gi}
    rewriteCdi: false
    extendedResource: example.com/tpu
  - name: nic.example.com
    sharedCounters: {card: {lanes: "2"}}
    devices:
    - name: nic
      count: 2
      attributes: {mac: [a, b]}
      capacity: {example.com/speed: {value: 100G, requestPolicy: {default: 1G, validValues: [1G], validRange: {min: 1G, max: 9G, step: 1G}}}}
      counters: {card: {lanes: "1"}}
      taints: [{key: spare, value: "yes", effect: NoSchedule}]
      allowMultipleAllocations: true
      bindingConditions: [Attached]
      bindingFailureConditions: [Lost]
      bindsToNode: true
  gpus: {model: h100, count: 2, api: device-plugin, nics: 1, mig: [1g.10gb], migStrategy: mixed, timeSlicing: 2, startsFirst: true}
  topology: [{label: example.com/rack, size: 8}]
adopt: [{selector: "kwok,zone in (a,b)", pool: adopted}]
behaviors:
- match: {namespace: batch, name: trainer, labels: {app: train}}
  runFor: 5m..10m
  exitCode: 3
  oomKilled: true
  times: 2
  pullFor: 1s
  pullError: not found
  startError: no such file
  readyAfter: 2s
  stopAfter: 3s
  stopExitCode: 143
  failProbes: [liveness, readiness]
  failProbesAfter: 4s
  failProbesFor: 5s
  usage: {cpu: 250m}
  containers: {init: {runFor: 1s}}
controlPlane:
  kubernetes: 1.34.3
  featureGates: {DRAExtendedResource: true}
  etcd: {binary: /opt/etcd}
  apiServer: {args: [-v=2]}
  scheduler: {binary: my-scheduler, config: ../scheduler.yaml}
  controllerManager: {args: [-v=3]}
