//! The `kubelet` of a pool or of a scenario's case.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::names::{self, GateName, Sysctl};
use crate::schema::{Map, extended, rule, schema_of};
use crate::{DurationText, Field, Object, Quirk, Version, format_duration, misspelt, shapes};

/// The settings of a pool's kubelets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[schemars(transform = rule(Self::check))]
pub struct Kubelet {
    /// Unset, the cluster's version without its known bugs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<Version>,
    #[schemars(with = "Map<FeatureGate, bool>")]
    pub feature_gates: BTreeMap<String, bool>,
    /// Turns single differences between releases on or off.
    #[schemars(with = "Map<Quirk, bool>")]
    pub quirks: BTreeMap<Quirk, bool>,
    #[serde(with = "DurationText")]
    #[schemars(with = "LeaseInterval")]
    pub lease_interval: Duration,
    /// Divides every wait that a kubelet makes on purpose.
    #[schemars(range(min = 0.001, max = 1_000_000))]
    pub time_scale: f64,
    pub events: Events,
    pub topology_policy: TopologyPolicy,
    pub topology_scope: TopologyScope,
    pub cpu_manager_policy: CpuManagerPolicy,
    /// The whole time that a graceful shutdown gives to pods.
    #[serde(with = "DurationText")]
    pub shutdown_grace_period: Duration,
    /// The last part of that time, which is kept for critical pods.
    #[serde(with = "DurationText")]
    pub shutdown_grace_period_critical_pods: Duration,
    /// The cap of the restart back-off.
    #[serde(with = "DurationText")]
    #[schemars(with = "RestartPeriod")]
    pub max_container_restart_period: Duration,
    /// Names, or prefixes that end in `*`.
    #[schemars(with = "Vec<Sysctl>")]
    pub allowed_unsafe_sysctls: Vec<String>,
    /// Registers with the taint that a cloud controller removes.
    pub external_cloud_provider: bool,
    /// Whether the host has AppArmor; without it, a pod that asks for a profile is rejected.
    pub app_armor: bool,
}

/// Which events a node posts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Events {
    All,
    Warnings,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TopologyPolicy {
    None,
    BestEffort,
    Restricted,
    SingleNumaNode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TopologyScope {
    Container,
    Pod,
}

/// Under `static`, a Guaranteed pod's container that asks for whole CPUs has them to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CpuManagerPolicy {
    None,
    Static,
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
            cpu_manager_policy: CpuManagerPolicy::None,
            shutdown_grace_period: Duration::from_secs(30),
            shutdown_grace_period_critical_pods: Duration::from_secs(10),
            max_container_restart_period: Duration::from_secs(300),
            allowed_unsafe_sysctls: Vec::new(),
            external_cloud_provider: false,
            app_armor: false,
        }
    }
}

impl Kubelet {
    fn check(&mut self, kubelet: &Object) {
        let whole = self.shutdown_grace_period;
        let critical = &mut self.shutdown_grace_period_critical_pods;
        match kubelet.get("shutdownGracePeriodCriticalPods") {
            Some(field)
                if *critical > whole
                    && field.is_sound()
                    && kubelet.is_sound("shutdownGracePeriod") =>
            {
                let whole = format_duration(whole);
                field.report(format!(
                    "is a part of shutdownGracePeriod, so it cannot be above {whole}"
                ));
            }
            // It would leave ordinary pods no time. A third is the proportion of the defaults.
            None if *critical >= whole => *critical = whole / 3,
            _ => {}
        }
    }
}

shapes! {
    struct LeaseInterval: above_zero("10s"), |field| within(field, Duration::from_millis(100)..=Duration::from_secs(3600));
    /// What a real kubelet accepts.
    struct RestartPeriod: above_zero("5m"), |field| within(field, Duration::from_secs(1)..=Duration::from_secs(300));
    pub(super) struct FeatureGate: schema_of::<GateName>().clone(), |field| {
        let name = field.name(names::feature_gate)?;
        if let Some(gate) = gate_meant_by(&name) {
            field.report_slip(format!("no kubelet has this gate; did you mean {gate}?"));
        }
        Some(name)
    };
}

/// A pattern cannot state bounds, so the schema has an `example` that is within them.
fn above_zero(example: &str) -> serde_json::Value {
    extended::<DurationText>(json!({"not": {"const": "0"}, "examples": [example]}))
}

fn within(field: &Field, range: RangeInclusive<Duration>) -> Option<String> {
    let [min, max] = [*range.start(), *range.end()].map(format_duration);
    match field.duration()? {
        duration if range.contains(&duration) => Some(format_duration(duration)),
        _ => field.expected(&format!("a duration from {min} to {max}")),
    }
}

/// Gates that do nothing to a node here, and that users often name all the same.
const OTHER_GATES: [&str; 4] = [
    "DynamicResourceAllocation",
    "GracefulNodeShutdown",
    "DevicePluginCDIDevices",
    "UserNamespacesSupport",
];

/// No other gate of 1.18 to 1.37 is within two slips of one of these or a modelled one, or is named
/// as a quirk.
fn gate_meant_by(name: &str) -> Option<&'static str> {
    let named_so = Quirk::all().find(|quirk| quirk.name().eq_ignore_ascii_case(name));
    misspelt(
        name,
        Quirk::all().filter_map(Quirk::gate).chain(OTHER_GATES),
        2,
    )
    .or_else(|| named_so?.gate().filter(|gate| *gate != name))
}
