# All that a shard may do. A test holds this to the table in src/cluster/permissions.rs.
cluster:
- {apiGroups: [""], resources: [nodes], verbs: [get, list, watch, create, patch, delete]}
- {apiGroups: [""], resources: [nodes/status, pods/status], verbs: [patch]}
- {apiGroups: [""], resources: [pods], verbs: [get, list, watch, delete]}
- {apiGroups: [""], resources: [events], verbs: [create, patch]}
# A pod waits for its volumes and environment, as under a real kubelet.
- {apiGroups: [""], resources: [configmaps, secrets, persistentvolumeclaims, persistentvolumes], verbs: [get]}
- {apiGroups: [""], resources: [services], verbs: [list]}
- {apiGroups: [storage.k8s.io], resources: [csinodes], verbs: [get, create, delete]}
- {apiGroups: [storage.k8s.io], resources: [csidrivers], verbs: [get]}
- {apiGroups: [resource.k8s.io], resources: [resourceclaims], verbs: [get]}
- apiGroups: [resource.k8s.io]
  resources: [resourceslices]
  verbs: [get, list, watch, create, update, delete, deletecollection]
- {apiGroups: [resource.k8s.io], resources: [deviceclasses], verbs: [get, list, create, patch, delete]}
# Added to those of the cluster if the value of this name is true.
kubeletApi:
- {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
- {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
# Added if a pool has them.
staticPods:
- {apiGroups: [""], resources: [pods], verbs: [create]}
# Added if a pool has csiDrivers, or the fleet has defaultStorageClass.
volumes:
- {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [list, watch, patch]}
- {apiGroups: [""], resources: [persistentvolumeclaims/status], verbs: [patch]}
- {apiGroups: [""], resources: [persistentvolumes], verbs: [list, watch, create, patch, delete]}
- {apiGroups: [storage.k8s.io], resources: [csinodes, volumeattachments/status], verbs: [patch]}
- {apiGroups: [storage.k8s.io], resources: [volumeattachments], verbs: [get, list, watch, patch, delete]}
- {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get, list, watch, create, patch, delete]}
kube-node-lease:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, create, update, delete]}
