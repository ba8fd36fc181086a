//! The schema of a fleet file.

use serde_json::{Value, json};

use super::values::*;
use super::{for_editors, pool_fields, top_level};
use crate::limits::{MAX_BEHAVIORS, MAX_POOLS};
use crate::{Component, ProbeKind};

/// The whole document.
pub fn fleet_file() -> Value {
    for_editors("fauxlet fleet", fleet(), None)
}

pub fn fleet() -> Value {
    let rule = object(&["selector"], [("selector", string()), ("pool", string())]);
    let fields = [
        ("name", subdomain(63)),
        ("pools", bounded_list(pool_with_commands(), MAX_POOLS)),
        (
            "adopt",
            any_of([string(), rule.clone(), list(any_of([string(), rule]))]),
        ),
        ("behaviors", bounded_list(behavior_rule(), MAX_BEHAVIORS)),
        ("controlPlane", control_plane()),
    ];
    top_level(object(&[], fields), "apiVersion|kind|")
}

fn pool_with_commands() -> Value {
    let mut pool = object(&["name"], pool_fields());
    for plugins in ["devicePlugins", "draDrivers"] {
        let fields = &mut pool["properties"][plugins]["items"]["properties"];
        fields["command"] = or_null(list(string()));
        fields["env"] = or_null(environment());
        fields["mountNamespace"] = or_null(boolean());
    }
    pool
}

/// Variables for a program.
pub fn environment() -> Value {
    map(json!({"minLength": 1}), string())
}

fn behavior_rule() -> Value {
    let pods = [
        ("namespace", dns_label()),
        ("name", subdomain(253)),
        ("labels", selector()),
    ];
    let own = [
        ("match", object(&[], pods)),
        ("containers", map(dns_label(), object(&[], container()))),
    ];
    object(&[], container().into_iter().chain(own))
}

fn container() -> Vec<(&'static str, Value)> {
    let probe = || word(ProbeKind::NAMES);
    let used = word(&["cpu", "memory", "ephemeral-storage"]);
    vec![
        ("runFor", duration_range()),
        ("exitCode", integer(0, u8::MAX)),
        ("oomKilled", boolean()),
        ("times", integer(0, u32::MAX)),
        ("pullFor", duration_range()),
        ("pullError", text()),
        ("startError", text()),
        ("readyAfter", duration_range()),
        ("stopAfter", duration_range()),
        ("stopExitCode", integer(0, u8::MAX)),
        ("failProbes", any_of([probe(), list(probe())])),
        ("failProbesAfter", duration_range()),
        ("failProbesFor", duration_range()),
        ("usage", map(used, quantity())),
    ]
}

fn control_plane() -> Value {
    let component = [
        ("binary", string()),
        ("args", list(string())),
        ("config", string()),
    ];
    let component = object(&[], component);
    let components = Component::NAMES.iter();
    let components = components.map(|name| (*name, component.clone()));
    let own = [("kubernetes", version()), ("featureGates", feature_gates())];
    object(&[], components.chain(own))
}
