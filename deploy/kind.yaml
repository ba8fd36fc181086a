# A kind cluster with room for 16,384 Nodes. See docs/kind.md.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
networking:
  # Each Node takes a /24, and kind's default holds 256.
  podSubnet: 10.128.0.0/10
kubeadmConfigPatches:
# With no apiVersion, kind converts these maps for whichever kubeadm the node image has.
- |
  kind: ClusterConfiguration
  apiServer:
    extraArgs: {max-requests-inflight: "3000", max-mutating-requests-inflight: "1000"}
  controllerManager:
    extraArgs: {kube-api-qps: "1000", kube-api-burst: "2000"}
  scheduler:
    extraArgs: {kube-api-qps: "1000", kube-api-burst: "2000"}
  etcd:
    local:
      extraArgs: {quota-backend-bytes: "8589934592"}
