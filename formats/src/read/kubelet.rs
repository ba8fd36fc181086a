//! The `kubelet` of a pool or of a scenario's case.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use crate::{Decode, Field, Kubelet, Object, Quirk, format_duration, misspelt, names, suggestion};

const FIELDS: &[&str] = &[
    "version",
    "featureGates",
    "quirks",
    "leaseInterval",
    "timeScale",
    "events",
    "topologyPolicy",
    "topologyScope",
    "shutdownGracePeriod",
    "shutdownGracePeriodCriticalPods",
    "maxContainerRestartPeriod",
    "allowedUnsafeSysctls",
    "externalCloudProvider",
    "appArmor",
];

const LEASE_INTERVALS: RangeInclusive<Duration> =
    Duration::from_millis(100)..=Duration::from_secs(3600);
/// What a real kubelet accepts.
const RESTART_PERIODS: RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_secs(300);
const TIME_SCALES: RangeInclusive<f64> = 0.001..=1_000_000.0;

impl Decode for Kubelet {
    fn decode(field: &Field) -> Option<Self> {
        Self::default().overlaid(field)
    }
}

impl Kubelet {
    /// These settings with those of `field` over them. Gates and quirks are merged by name.
    pub fn overlaid(&self, field: &Field) -> Option<Self> {
        let kubelet = field.object(FIELDS)?;
        let (mut gates, mut overrides) = (self.feature_gates.clone(), self.quirks.clone());
        gates.extend(
            kubelet
                .with("featureGates", feature_gates)
                .unwrap_or_default(),
        );
        overrides.extend(kubelet.with("quirks", quirks).unwrap_or_default());
        let duration = |name, range| kubelet.with(name, |field| duration_within(field, range));
        let sysctls = kubelet.with("allowedUnsafeSysctls", |list| {
            list.list(|item| item.name(names::sysctl_pattern))
        });
        let (shutdown_grace_period, shutdown_grace_period_critical_pods) =
            self.shutdown_periods(&kubelet);
        Some(Self {
            version: kubelet.optional("version").or(self.version),
            feature_gates: gates,
            quirks: overrides,
            lease_interval: duration("leaseInterval", LEASE_INTERVALS)
                .unwrap_or(self.lease_interval),
            time_scale: kubelet
                .with("timeScale", |scale| scale.number(TIME_SCALES))
                .unwrap_or(self.time_scale),
            events: kubelet.or("events", self.events),
            topology_policy: kubelet.or("topologyPolicy", self.topology_policy),
            topology_scope: kubelet.or("topologyScope", self.topology_scope),
            shutdown_grace_period,
            shutdown_grace_period_critical_pods,
            max_container_restart_period: duration("maxContainerRestartPeriod", RESTART_PERIODS)
                .unwrap_or(self.max_container_restart_period),
            allowed_unsafe_sysctls: sysctls.unwrap_or_else(|| self.allowed_unsafe_sysctls.clone()),
            external_cloud_provider: kubelet
                .or("externalCloudProvider", self.external_cloud_provider),
            app_armor: kubelet.or("appArmor", self.app_armor),
        })
    }

    /// The whole grace period of a shutdown, and the part for critical pods.
    fn shutdown_periods(&self, kubelet: &Object) -> (Duration, Duration) {
        let whole = kubelet
            .get("shutdownGracePeriod")
            .map_or(Some(self.shutdown_grace_period), Field::decode);
        let range = Duration::ZERO..=whole.unwrap_or(Duration::MAX);
        let critical = kubelet.with("shutdownGracePeriodCriticalPods", |field| {
            match field.decode()? {
                critical if range.contains(&critical) => Some(critical),
                _ => field.fail(format!(
                    "is a part of shutdownGracePeriod, so it cannot be above {}",
                    format_duration(*range.end())
                )),
            }
        });
        let whole = whole.unwrap_or_default();
        let inherited = match self.shutdown_grace_period_critical_pods {
            critical if critical < whole || !kubelet.has("shutdownGracePeriod") => critical,
            // It would leave ordinary pods no time. A third is the proportion of the defaults.
            _ => whole / 3,
        };
        (whole, critical.unwrap_or(inherited))
    }
}

pub fn feature_gates(field: &Field) -> Option<BTreeMap<String, bool>> {
    field.map(names::feature_gate, |name, on| {
        if let Some(gate) = gate_meant_by(name) {
            on.report_slip(format!("no kubelet has this gate; did you mean {gate}?"));
        }
        on.decode()
    })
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

fn quirks(field: &Field) -> Option<BTreeMap<Quirk, bool>> {
    let known: Vec<_> = Quirk::all().map(Quirk::name).collect();
    let is_known = |name: &str| match known.contains(&name) {
        true => Ok(()),
        false => Err(format!("unknown quirk; {}", suggestion(name, &known))),
    };
    let given = field.map(is_known, |_, on| on.decode())?;
    Some(
        Quirk::all()
            .filter_map(|quirk| Some((quirk, *given.get(quirk.name())?)))
            .collect(),
    )
}

fn duration_within(field: &Field, range: RangeInclusive<Duration>) -> Option<Duration> {
    match field.decode()? {
        duration if range.contains(&duration) => Some(duration),
        _ => field.expected(&format!(
            "a duration from {} to {}",
            format_duration(*range.start()),
            format_duration(*range.end())
        )),
    }
}
