//! A pool, from a fleet file or a request.

use std::collections::{BTreeMap, BTreeSet};
use std::slice;

use super::{Origin, plugin, resources};
use crate::limits::{MAX_FLEET_DEVICES, MAX_NODES};
use crate::{
    Content, Decode, Field, Object, Pool, Problems, Taint, Timing, Tree, names, quoted, suggestion,
};

pub const FIELDS: &[&str] = &[
    "name",
    "count",
    "capacity",
    "reserved",
    "labels",
    "annotations",
    "taints",
    "providerID",
    "internalIP",
    "images",
    "nodeInfo",
    "kubelet",
    "timing",
    "transport",
    "devicePlugins",
    "draDrivers",
];

/// The API server's limit on an object's annotations.
const MAX_ANNOTATION_BYTES: usize = 256 << 10;

pub const EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

/// The labels that fauxlet sets itself.
pub const RESERVED_LABELS: [&str; 2] = [names::POOL_LABEL, names::FLEET_LABEL];

impl Pool {
    /// Reads the pool `name` from a request's body, which need not repeat the name and may not
    /// have a `command` plugin.
    pub fn parse_request(name: &str, body: &[u8]) -> Result<Self, Problems> {
        Self::of_request(name, &Tree::parse(body)?)
    }

    /// The same for a body that has been loaded.
    pub fn of_request(name: &str, body: &Tree) -> Result<Self, Problems> {
        names::pool_name(name).map_err(|message| Problems::unplaced("name", message))?;
        body.decode(|field| {
            let object = field.object(FIELDS)?;
            if object
                .with("name", Field::text)
                .is_some_and(|written| written != name)
            {
                object.report(
                    "name",
                    format!("differs from {} in the URL; leave it out", quoted(name)),
                );
            }
            let pool = decode(&object, name.to_owned(), Origin::Request);
            limit_devices(&object, "count", slice::from_ref(&pool));
            Some(pool)
        })
    }
}

/// Reads every field but the name.
pub fn decode(pool: &Object, name: String, origin: Origin) -> Pool {
    let default = Pool::named(name);
    let (capacity, reserved) = resources::of_node(pool, default.capacity);
    Pool {
        name: default.name,
        count: pool
            .with("count", |count| count.integer(0..=MAX_NODES))
            .unwrap_or(default.count),
        labels: pool.with("labels", labels).unwrap_or_default(),
        annotations: pool.with("annotations", annotations).unwrap_or_default(),
        taints: pool.with("taints", taints).unwrap_or_default(),
        provider_id: pool.with("providerID", Field::short_text),
        internal_ip: pool.optional("internalIP"),
        images: pool.with("images", |images| {
            images.list(|image| image.name(names::image))
        }),
        node_info: pool.or("nodeInfo", default.node_info),
        kubelet: pool.or("kubelet", default.kubelet),
        timing: pool.or("timing", default.timing),
        transport: pool.or("transport", default.transport),
        device_plugins: plugin::device_plugins(pool, &capacity, origin),
        dra_drivers: plugin::dra_drivers(pool, origin),
        capacity,
        reserved,
    }
}

fn labels(field: &Field) -> Option<BTreeMap<String, Vec<String>>> {
    let key = |key: &str| match RESERVED_LABELS.contains(&key) {
        true => Err("fauxlet sets this label itself; leave it out".to_owned()),
        false => names::label_key(key),
    };
    field.map(key, |_, field| {
        match field.one_or_more(|value| value.name(names::label_value))? {
            values if values.is_empty() => field.fail("the list is empty; give at least one value"),
            values => Some(values),
        }
    })
}

fn annotations(field: &Field) -> Option<BTreeMap<String, String>> {
    // Unlike a label's, an annotation's domain may have capitals.
    let annotations = field.map(
        |key| names::label_key(&key.to_ascii_lowercase()),
        |_, value| String::decode(value),
    )?;
    match annotations
        .iter()
        .map(|(key, value)| key.len() + value.len())
        .sum()
    {
        ..=MAX_ANNOTATION_BYTES => Some(annotations),
        size => field.fail(format!(
            "take {size} bytes, and Kubernetes allows {MAX_ANNOTATION_BYTES}"
        )),
    }
}

fn taints(field: &Field) -> Option<Vec<Taint>> {
    let mut seen = BTreeSet::new();
    field.list(|field| {
        let taint = Taint::decode(field)?;
        match seen.insert((taint.key.clone(), taint.effect.clone())) {
            true => Some(taint),
            false => {
                field.fail("an earlier taint has the same key and effect; keep one of the two")
            }
        }
    })
}

/// From its fields, or from text as for `kubectl taint`.
impl Decode for Taint {
    fn decode(field: &Field) -> Option<Self> {
        if !matches!(field.tree().content, Content::Map(_)) {
            return field.parse("a taint, as key=value:NoSchedule", taint_of_text);
        }
        let taint = field.object(&["key", "value", "effect"])?;
        let key = taint
            .require("key")
            .and_then(|key| key.name(names::label_key));
        let value = taint.with("value", |value| value.name(names::label_value));
        let effect = taint
            .require("effect")
            .and_then(|effect| effect.keyword(&EFFECTS));
        Some(Self {
            key: key?,
            value: value.unwrap_or_default(),
            effect: effect?.to_owned(),
        })
    }
}

fn taint_of_text(text: &str) -> Result<Taint, String> {
    let (pair, effect) = text.rsplit_once(':').ok_or_else(|| {
        format!(
            "{} has no effect; write it as key=value:NoSchedule",
            quoted(text)
        )
    })?;
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    names::label_key(key)?;
    names::label_value(value)?;
    if !EFFECTS.contains(&effect) {
        let advice = suggestion(effect, &EFFECTS);
        return Err(format!("unknown effect {}; {advice}", quoted(effect)));
    }
    Ok(Taint {
        key: key.to_owned(),
        value: value.to_owned(),
        effect: effect.to_owned(),
    })
}

impl Decode for Timing {
    fn decode(field: &Field) -> Option<Self> {
        let timing = field.object(&["boot", "networkReady", "pluginStart"])?;
        let range = |name| timing.optional(name).unwrap_or_default();
        Some(Self {
            boot: range("boot"),
            network_ready: range("networkReady"),
            plugin_start: range("pluginStart"),
        })
    }
}

/// Logs against the field `name` if the pools have too many devices in all.
pub(super) fn limit_devices(object: &Object, name: &str, pools: &[Pool]) {
    let devices = |pool: &Pool| {
        let plugins = pool
            .device_plugins
            .iter()
            .filter_map(|plugin| Some(plugin.settings()?.count));
        let drivers = pool
            .dra_drivers
            .iter()
            .filter_map(|driver| Some(driver.settings()?.count));
        u64::from(pool.count) * plugins.chain(drivers).map(u64::from).sum::<u64>()
    };
    let total: u64 = pools.iter().map(devices).sum();
    if total > MAX_FLEET_DEVICES {
        object.report(
            name,
            format!("that makes {total} devices in all, and the limit is {MAX_FLEET_DEVICES}"),
        );
    }
}
