//! What may differ between one machine and another.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A machine's hardware and its kubelet's settings. The default is the kubelet's.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct NodeSettings {
    /// The most pods that it runs.
    pub pods: Option<u32>,
    /// The number of 2 MiB pages on each of its NUMA nodes.
    pub huge_pages: u32,
    /// The cpu that is kept from pods.
    pub reserved_cpu: Option<String>,
    /// Labels to register with.
    pub labels: BTreeMap<String, String>,
    /// Taints to register with.
    pub taints: Vec<Taint>,
    /// The Node's `spec.providerID`.
    pub provider_id: Option<String>,
    /// The topology manager's policy.
    pub topology_policy: Option<String>,
    /// The topology manager's scope.
    pub topology_scope: Option<String>,
    /// The CPU manager's policy.
    pub cpu_manager_policy: Option<String>,
    /// Unsafe sysctls that pods may set.
    pub allowed_unsafe_sysctls: Vec<String>,
    /// The `metadata` and `spec` of each.
    pub static_pods: Vec<serde_json::Value>,
    /// Overrides of [`Self::gates`].
    feature_gates: BTreeMap<String, bool>,
}

/// A taint of a Node.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Taint {
    key: String,
    value: String,
    effect: String,
}

impl NodeSettings {
    /// The processors of each NUMA node.
    pub const CPUS: u32 = 2;
    /// The memory of every machine, in GiB.
    pub const MEMORY_GIB: u64 = 64;
    /// The disk of every machine, in GiB.
    pub const DISK_GIB: u64 = 10;
    /// The hard eviction threshold, which allocatable memory lacks.
    pub const MEMORY_THRESHOLD: &str = "100Mi";

    /// Two, unless the CPU manager must tell their processors apart, which a small host cannot show.
    pub fn numa_nodes(&self) -> u32 {
        if self.cpu_manager_policy.is_some() {
            1
        } else {
            2
        }
    }

    /// The kubelet's feature gates. By default it reports the health of devices.
    pub fn gates(&self) -> BTreeMap<&str, bool> {
        let defaults = [
            ("ResourceHealthStatus", true),
            ("DRAExtendedResource", false),
        ];
        let overrides = self
            .feature_gates
            .iter()
            .map(|(gate, on)| (gate.as_str(), *on));
        defaults.into_iter().chain(overrides).collect()
    }
}
