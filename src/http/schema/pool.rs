//! The schema of a pool.

use serde_json::{Value, json};

use super::reference;
use super::values::*;
use crate::config::limits::{MAX_DEVICES, MAX_NODES, MAX_PLUGINS};
use crate::config::{Events, Quirk, TopologyPolicy, TopologyScope, Transport};

pub fn components() -> Vec<(String, Value)> {
    let mut request = pool();
    request["description"] = json!("A pool as in a fleet file, but with no `command` plugin.");
    // The URL gives it. A body that repeats it, as one from a GET does, is taken if the two agree.
    request["properties"]["name"]["readOnly"] = json!(true);
    request["examples"] =
        json!([{"count": 2, "devicePlugins": [{"resource": "nvidia.com/gpu", "count": 8}]}]);
    let mut status = object(&["name", "count"], fields());
    status["description"] =
        json!("A pool with its defaults filled in. Its plugins may have a `command`.");
    for plugins in ["devicePlugins", "draDrivers"] {
        status["properties"][plugins] = list(json!({"type": "object"}));
    }
    let pools = object(&["items"], [("items", list(reference("PoolStatus")))]);
    let components = [
        ("Pool", request),
        ("PoolStatus", status),
        ("PoolList", pools),
    ];
    components
        .map(|(name, schema)| (name.to_owned(), schema))
        .into()
}

/// A pool in a request.
pub fn pool() -> Value {
    object(&[], fields())
}

fn fields() -> Vec<(&'static str, Value)> {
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

fn kubelet() -> Value {
    let quirks: Vec<_> = Quirk::all().map(Quirk::name).collect();
    let fields = [
        ("version", matching(r"v?1\.[0-9]+(\.[0-9]+)?")),
        (
            "featureGates",
            map(matching("[A-Z][A-Za-z0-9]*"), boolean()),
        ),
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
    let mut plugins = list(object(&[], fields));
    plugins["maxItems"] = json!(MAX_PLUGINS);
    plugins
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
