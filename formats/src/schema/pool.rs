//! The schema of a pool.

use serde_json::{Value, json};

use super::values::*;
use crate::limits::{MAX_DEVICES, MAX_NODES, MAX_PLUGINS};
use crate::read::{EFFECTS, MAX_ATTRIBUTE_BYTES, MAX_ATTRIBUTES, MAX_NUMA_NODES, RESERVED_LABELS};
use crate::{Events, Quirk, TopologyPolicy, TopologyScope, Transport};

/// A pool in a request.
pub fn pool() -> Value {
    object(&[], pool_fields())
}

pub fn pool_fields() -> Vec<(&'static str, Value)> {
    let resources = || map(node_resource(), quantity());
    let mut label = label_key();
    label["not"] = json!({"enum": RESERVED_LABELS});
    let taint = [
        ("key", label_key()),
        ("value", label_value()),
        ("effect", word(&EFFECTS)),
    ];
    let mut taints = list(any_of([
        object(&["key", "effect"], taint),
        taint_text(&EFFECTS),
    ]));
    taints["uniqueItems"] = json!(true);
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
        ("labels", map(label, one_or_more(&[label_value()]))),
        ("annotations", map(annotation_key(), string())),
        ("taints", taints),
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
        ("leaseInterval", positive_duration("10s")),
        (
            "timeScale",
            json!({"type": "number", "minimum": 0.001, "maximum": 1_000_000}),
        ),
        ("events", word(Events::NAMES)),
        ("topologyPolicy", word(TopologyPolicy::NAMES)),
        ("topologyScope", word(TopologyScope::NAMES)),
        ("shutdownGracePeriod", duration()),
        ("shutdownGracePeriodCriticalPods", duration()),
        ("maxContainerRestartPeriod", positive_duration("5m")),
        ("allowedUnsafeSysctls", list(sysctl_pattern())),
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
        ("numaNodes", integer(0, MAX_NUMA_NODES)),
        ("preStart", boolean()),
        ("preferredAllocation", boolean()),
    ]
}

fn dra_driver() -> Vec<(&'static str, Value)> {
    let by_name = |values: Value| {
        let mut schema = map(qualified("[A-Za-z_][A-Za-z0-9_]{0,31}"), values);
        schema["maxProperties"] = json!(MAX_ATTRIBUTES);
        schema
    };
    vec![
        ("name", subdomain(63)),
        ("attributes", by_name(attribute())),
        ("capacity", by_name(quantity())),
        ("rewriteCdi", boolean()),
        ("extendedResource", extended_resource()),
    ]
}

/// A scalar, or a map of one type to its value.
fn attribute() -> Value {
    let plain = [
        (
            "string",
            json!({"type": "string", "maxLength": MAX_ATTRIBUTE_BYTES}),
        ),
        ("int", json!({"type": "integer", "format": "int64"})),
        ("bool", boolean()),
    ];
    let types = plain
        .clone()
        .into_iter()
        .chain([("version", semantic_version())]);
    let typed = types.map(|(name, schema)| object(&[name], [(name, schema)]));
    any_of(plain.into_iter().map(|(_, schema)| schema).chain(typed))
}
