//! The schema of a pool.

use serde_json::{Value, json};

use super::values::*;
use crate::config::limits::{MAX_DEVICES, MAX_NODES, MAX_PLUGINS};
use crate::config::{Events, Quirk, TopologyPolicy, TopologyScope, Transport};

/// A pool in a request.
pub fn pool() -> Value {
    object(&[], pool_fields())
}

pub fn pool_fields() -> Vec<(&'static str, Value)> {
    let resources = || map(label_key(), quantity());
    let effect = word(&["NoSchedule", "PreferNoSchedule", "NoExecute"]);
    let taint = [
        ("key", label_key()),
        ("value", label_value()),
        ("effect", effect),
    ];
    let node_info = [
        ("architecture", label_value()),
        ("operatingSystem", label_value()),
        ("osImage", text()),
        ("kernelVersion", text()),
        ("containerRuntimeVersion", text()),
    ];
    let timing = ["boot", "networkReady", "pluginStart"].map(|name| (name, duration_range()));
    vec![
        ("name", subdomain(57)),
        ("count", integer(0, MAX_NODES)),
        ("capacity", resources()),
        ("reserved", resources()),
        ("labels", map(label_key(), one_or_more(&[label_value()]))),
        (
            "annotations",
            map(json!({"minLength": 1}), json!({"type": "string"})),
        ),
        ("taints", list(object(&["key", "effect"], taint))),
        ("providerID", text()),
        ("internalIP", boolean()),
        ("images", list(image())),
        ("nodeInfo", object(&[], node_info)),
        ("kubelet", kubelet()),
        ("timing", object(&[], timing)),
        ("transport", word(Transport::NAMES)),
        ("devicePlugins", plugins(device_plugin())),
        ("draDrivers", plugins(dra_driver())),
    ]
}

pub fn kubelet() -> Value {
    let quirks: Vec<_> = Quirk::all().map(Quirk::name).collect();
    let fields = [
        ("version", version()),
        ("featureGates", feature_gates()),
        ("quirks", map(word(&quirks), boolean())),
        ("leaseInterval", duration()),
        (
            "timeScale",
            json!({"type": "number", "minimum": 0.001, "maximum": 1_000_000}),
        ),
        ("events", word(Events::NAMES)),
        ("topologyPolicy", word(TopologyPolicy::NAMES)),
        ("topologyScope", word(TopologyScope::NAMES)),
        ("shutdownGracePeriod", duration()),
        ("shutdownGracePeriodCriticalPods", duration()),
        ("maxContainerRestartPeriod", duration()),
        (
            "allowedUnsafeSysctls",
            list(matching(r"[a-z0-9][-_./a-z0-9]*\*?")),
        ),
        ("externalCloudProvider", boolean()),
        ("appArmor", boolean()),
    ];
    object(&[], fields)
}

fn plugins(mut fields: Vec<(&'static str, Value)>) -> Value {
    fields.extend([
        ("count", integer(0, MAX_DEVICES)),
        ("startsFirst", boolean()),
    ]);
    bounded_list(object(&[], fields), MAX_PLUGINS)
}

fn device_plugin() -> Vec<(&'static str, Value)> {
    vec![
        ("resource", extended_resource()),
        ("numaNodes", integer(0, 8_u32)),
        ("preStart", boolean()),
        ("preferredAllocation", boolean()),
    ]
}

fn dra_driver() -> Vec<(&'static str, Value)> {
    let name = || qualified("[A-Za-z_][A-Za-z0-9_]{0,31}");
    let string = json!({"type": "string", "maxLength": 64});
    let int = json!({"type": "integer", "format": "int64"});
    let plain = [
        ("string", string.clone()),
        ("int", int),
        ("bool", boolean()),
    ];
    let mut typed = object(&[], plain.iter().cloned().chain([("version", string)]));
    typed["minProperties"] = json!(1);
    typed["maxProperties"] = json!(1);
    let attribute = any_of(plain.into_iter().map(|(_, schema)| schema).chain([typed]));
    vec![
        ("name", subdomain(63)),
        ("attributes", map(name(), attribute)),
        ("capacity", map(name(), quantity())),
        ("rewriteCdi", boolean()),
        ("extendedResource", extended_resource()),
    ]
}
