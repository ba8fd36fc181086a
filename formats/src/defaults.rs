//! What a fleet has where its file is silent.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{
    ControlPlane, DevicePlugin, DraDriver, Events, Fleet, Kubelet, NodeInfo, Plugin, PluginSource,
    Pool, Quantity, Resources, Timing, TopologyPolicy, TopologyScope, Transport,
};

/// What a built-in device plugin serves.
pub const DEFAULT_RESOURCE: &str = "nvidia.com/gpu";
/// The name of a built-in DRA driver.
pub const DEFAULT_DRIVER: &str = "gpu.example.com";

impl Default for Fleet {
    fn default() -> Self {
        Self {
            name: "default".to_owned(),
            pools: Vec::new(),
            adopt: Vec::new(),
            behaviors: Vec::new(),
            control_plane: ControlPlane::default(),
        }
    }
}

impl Fleet {
    /// One pool named `node`, whose nodes each have so many GPUs behind a device plugin and a DRA driver.
    pub fn from_counts(nodes: u32, gpus: u32, dra_gpus: u32) -> Self {
        let mut pool = Pool {
            count: nodes,
            ..Pool::named("node")
        };
        if gpus > 0 {
            let plugin = DevicePlugin::new(DEFAULT_RESOURCE, gpus);
            pool.device_plugins.push(Plugin::built_in(plugin));
        }
        if dra_gpus > 0 {
            let driver = DraDriver::new(DEFAULT_DRIVER, dra_gpus);
            pool.dra_drivers.push(Plugin::built_in(driver));
        }
        Self {
            pools: vec![pool],
            ..Self::default()
        }
    }
}

impl Pool {
    /// A pool of one node, with every default.
    pub fn named(name: impl Into<String>) -> Self {
        let capacity = [
            ("cpu", Quantity::from_units(32)),
            ("memory", Quantity::from_bytes(256 << 30)),
            ("ephemeral-storage", Quantity::from_bytes(1 << 40)),
            ("pods", Quantity::from_units(110)),
            ("hugepages-1Gi", Quantity::ZERO),
            ("hugepages-2Mi", Quantity::ZERO),
        ];
        Self {
            name: name.into(),
            count: 1,
            capacity: capacity
                .map(|(name, amount)| (name.to_owned(), amount))
                .into(),
            reserved: Resources::new(),
            labels: BTreeMap::new(),
            annotations: BTreeMap::new(),
            taints: Vec::new(),
            provider_id: None,
            internal_ip: None,
            images: None,
            node_info: NodeInfo::default(),
            kubelet: Kubelet::default(),
            timing: Timing::default(),
            transport: Transport::Auto,
            device_plugins: Vec::new(),
            dra_drivers: Vec::new(),
        }
    }
}

impl Default for NodeInfo {
    fn default() -> Self {
        Self {
            architecture: "amd64".to_owned(),
            operating_system: "linux".to_owned(),
            os_image: "fauxlet".to_owned(),
            kernel_version: "6.8.0".to_owned(),
            container_runtime_version: "containerd://1.7.28".to_owned(),
        }
    }
}

impl Default for Kubelet {
    fn default() -> Self {
        Self {
            version: None,
            feature_gates: BTreeMap::new(),
            quirks: BTreeMap::new(),
            lease_interval: Duration::from_secs(10),
            time_scale: 1.0,
            events: Events::All,
            topology_policy: TopologyPolicy::None,
            topology_scope: TopologyScope::Container,
            shutdown_grace_period: Duration::from_secs(30),
            shutdown_grace_period_critical_pods: Duration::from_secs(10),
            max_container_restart_period: Duration::from_secs(300),
            allowed_unsafe_sysctls: Vec::new(),
            external_cloud_provider: false,
            app_armor: false,
        }
    }
}

impl<B> Plugin<B> {
    /// A built-in plugin that starts after its kubelet has admitted pods, as a DaemonSet's does.
    pub fn built_in(settings: B) -> Self {
        Self {
            starts_first: false,
            source: PluginSource::BuiltIn(settings),
        }
    }
}

impl DevicePlugin {
    pub fn new(resource: impl Into<String>, count: u32) -> Self {
        Self {
            resource: resource.into(),
            count,
            numa_nodes: 0,
            pre_start: false,
            preferred_allocation: false,
        }
    }
}

impl DraDriver {
    pub fn new(name: impl Into<String>, count: u32) -> Self {
        Self {
            name: name.into(),
            count,
            attributes: BTreeMap::new(),
            capacity: Resources::new(),
            rewrite_cdi: true,
            extended_resource: None,
        }
    }
}
