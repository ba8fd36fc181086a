# kubeadm's administrator is one flow in global-default, where the Leases of fake nodes would queue
# behind their pods. This gives them the priority level of a real kubelet's.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: fauxlet-leases
spec:
  matchingPrecedence: 400
  priorityLevelConfiguration: {name: node-high}
  distinguisherMethod: {type: ByUser}
  rules:
  - subjects:
    - kind: Group
      group: {name: "kubeadm:cluster-admins"}
    resourceRules:
    - apiGroups: [coordination.k8s.io]
      resources: [leases]
      namespaces: [kube-node-lease]
      verbs: [get, create, update]
