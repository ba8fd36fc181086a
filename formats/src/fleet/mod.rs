//! The fleet file, checked and with its defaults filled in.

mod adopt;
mod control_plane;
mod dealt;
mod device;
mod gpu_models;
mod gpus;
mod hardware;
mod identity;
mod kubelet;
mod node_info;
mod nvidia;
mod plugin;
mod pool;
mod static_pod;
mod taint;

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use self::{
    adopt::*, control_plane::*, device::*, gpu_models::GpuModel, gpus::*, hardware::*,
    identity::Identity, kubelet::*, node_info::*, nvidia::*, plugin::*, pool::*, static_pod::*,
    taint::*,
};
use crate::limits::{MAX_BEHAVIORS, MAX_NODES, MAX_POOLS};
use crate::names::ShortName;
use crate::schema::{AnyNumber, field_names, rule};
use crate::{
    BehaviorRule, Content, Field, Object, Origin, Problems, Quantity, Scalar, Tree, Version,
    nearest, quoted,
};

/// The oldest minor version that serves `resource.k8s.io/v1beta1`.
pub const OLDEST_WITH_DRA: u32 = 32;
/// These mean nothing here. `x-` fields are a place for anchors, as in Compose files.
const IGNORED: &str = r"^(apiVersion|kind|\$schema|x-.*)$";

/// A set of pools under one name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[schemars(transform = rule(Self::check_parts), extend("patternProperties" = {IGNORED: true}))]
pub struct Fleet {
    /// Labels the nodes of this fleet.
    #[schemars(with = "ShortName")]
    pub name: String,
    #[schemars(length(max = MAX_POOLS), transform = require_names)]
    pub pools: Vec<Pool>,
    /// The Nodes of others' making to play. The first rule that matches a Node applies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "AnyNumber<AdoptRule>")]
    pub adopt: Vec<AdoptRule>,
    /// What containers do. The first rule that matches a pod applies.
    #[schemars(length(max = MAX_BEHAVIORS))]
    pub behaviors: Vec<BehaviorRule>,
    /// Whether to make the default StorageClass `standard`. Unset, that is done under `up` and not under `run`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_storage_class: Option<bool>,
    pub control_plane: ControlPlane,
}

impl Default for Fleet {
    fn default() -> Self {
        Self {
            name: "default".to_owned(),
            pools: Vec::new(),
            adopt: Vec::new(),
            behaviors: Vec::new(),
            default_storage_class: None,
            control_plane: ControlPlane::default(),
        }
    }
}

impl Fleet {
    /// One pool named `node`, whose nodes each have so many GPUs behind a device plugin and a DRA driver.
    pub fn from_counts(nodes: u32, gpus: u32, dra_gpus: u32) -> Self {
        let plugin = DevicePlugin {
            count: gpus,
            ..DevicePlugin::default()
        };
        let driver = DraDriver {
            count: dra_gpus,
            // As the GPUs of the Kubernetes project's example driver are, which its tutorial selects by.
            attributes: [
                ("model".into(), Attribute::String("LATEST-GPU-MODEL".into())),
                (
                    "driverVersion".into(),
                    Attribute::Version {
                        version: "1.0.0".into(),
                    },
                ),
            ]
            .into(),
            capacity: [("memory".to_owned(), Quantity::from_bytes(80 << 30))].into(),
            ..DraDriver::default()
        };
        let pool = Pool {
            count: nodes,
            device_plugins: Vec::from_iter((gpus > 0).then(|| Plugin::built_in(plugin))),
            dra_drivers: Vec::from_iter((dra_gpus > 0).then(|| Plugin::built_in(driver))),
            ..Pool::named("node")
        };
        Self {
            pools: vec![pool],
            ..Self::default()
        }
    }

    /// Reads and checks a fleet file.
    pub fn load(path: &Path) -> Result<Self, Problems> {
        Self::of_file(&Tree::read(path)?, path)
    }

    /// Checks what has been read from `path`.
    pub fn of_file(tree: &Tree, path: &Path) -> Result<Self, Problems> {
        let folder = path.parent().unwrap_or(path);
        let fleet = tree.decode(|field| Self::decode(field, folder));
        fleet.map_err(|problems| problems.in_file(path))
    }

    /// Decodes a fleet that is written in a file in `folder`.
    pub fn decode(field: &Field, folder: &Path) -> Option<Self> {
        if let Some((field, kind)) = foreign_kind(&field.open_object()?) {
            field.report_slip(format!(
                "this is a {}, and no fleet file, which lists pools, as `pools: [{{name: node, count: 3}}]`",
                quoted(kind)
            ));
            return Some(Self::default());
        }
        field.coming_from(Origin::File(folder)).decode()
    }

    /// Holds a fleet that was built or changed in code to the rules and limits of a file.
    pub fn check(&self) -> Result<(), Problems> {
        let written = serde_json::to_value(self)
            .map_err(|error| Problems::unplaced("", error.to_string()))?;
        Tree::from(&written)
            .decode(|field| Self::decode(field, Path::new("/")))
            .map(drop)
    }

    /// Whether a control plane of this version can carry it.
    pub fn check_version(&self, version: Option<Version>) -> Result<(), String> {
        let pool = self.pools.iter().find(|pool| pool.has_dra());
        match pool.zip(version.filter(|it| it.minor < OLDEST_WITH_DRA)) {
            Some((Pool { name, .. }, version)) => Err(format!(
                "the pool {name} has a DRA driver, which takes Kubernetes 1.{OLDEST_WITH_DRA} or later, not {version}; \
                 for an older kubelet, write `kubelet: {{version: {version}}}`"
            )),
            None => Ok(()),
        }
    }

    /// Turns on the gates that its devices need in this version, but for those that the user has set.
    pub fn add_gates(&mut self, pools: &[Pool], version: Version) {
        for (gate, minors) in pools.iter().flat_map(|pool| pool.hardware().gates()) {
            if minors.contains(&version.minor) {
                self.control_plane
                    .feature_gates
                    .entry(gate.to_owned())
                    .or_insert(true);
            }
        }
    }

    /// Adds a rule after the others, and its pool, with no nodes, if there is none of that name.
    pub fn add_adoption(&mut self, rule: AdoptRule) {
        if self.pools.iter().all(|pool| pool.name != rule.pool) {
            self.pools.push(Pool {
                count: 0,
                ..Pool::named(&rule.pool)
            });
        }
        self.adopt.push(rule);
    }

    fn check_parts(&mut self, fleet: &Object) {
        self.check_pools(fleet);
        let names = Vec::from_iter(self.pools.iter().map(|pool| pool.name.as_str()));
        let are_known = fleet.is_sound("pools") || names.iter().any(|name| !name.is_empty());
        for (AdoptRule { pool, .. }, rule) in fleet.beside("adopt", &self.adopt) {
            let is_missing = are_known && pool != ADOPTED_POOL && !names.contains(&pool.as_str());
            if let Some(field) = rule.get("pool").filter(|_| is_missing) {
                let advice =
                    nearest(pool, names.clone()).map(|near| format!("; did you mean {near}?"));
                field.report(format!(
                    "there is no pool {}{}",
                    quoted(pool),
                    advice.unwrap_or_default()
                ));
            }
        }
        for rule in std::mem::take(&mut self.adopt) {
            self.add_adoption(rule);
        }
    }

    fn check_pools(&self, fleet: &Object) {
        // A node's name splits at its last `-`, so pools with different names never share one.
        let (mut paths, mut classes) = (BTreeMap::new(), BTreeMap::new());
        for (pool, object) in fleet.beside("pools", &self.pools) {
            object.require("name");
            let first = paths.insert(&pool.name, object.whole().path().to_owned());
            if let Some(first) = first.filter(|_| !pool.name.is_empty()) {
                let name = quoted(&pool.name);
                object.report(
                    "name",
                    format!(
                        "{first} is named {name} too, so their nodes' names would clash; rename one"
                    ),
                );
            }
            let own = built_in(&object, "draDrivers", &pool.dra_drivers).into_iter();
            let sound = own.filter(|(_, it)| {
                ["name", "extendedResource", "devices"]
                    .iter()
                    .all(|name| it.is_sound(name))
            });
            let of_gpus = pool.gpus.iter().flat_map(Gpus::dra_drivers);
            let drivers = sound.map(|(it, _)| ("draDrivers", it.name.clone(), it.classes()));
            for (field, name, own) in
                drivers.chain(of_gpus.map(|it| ("gpus", it.name.clone(), it.classes())))
            {
                let first: &mut Vec<_> = classes.entry(name.clone()).or_insert(own.clone());
                if first.len() != own.len() {
                    object.report(field, format!("of two pools with {name}, only one has NVIDIA's attribute `type`, which their DeviceClass selects by; rename the other"));
                } else if *first != own {
                    object.report(field, format!("{name} has another extendedResource in an earlier pool; they share a DeviceClass, so give both the same"));
                }
            }
        }
        let nodes: u64 = self.pools.iter().map(|pool| u64::from(pool.count)).sum();
        if nodes > MAX_NODES.into() {
            fleet.report(
                "pools",
                format!("have {nodes} nodes in all, and the limit is {MAX_NODES}"),
            );
        }
        limit_devices(fleet, "pools", &self.pools);
    }
}

/// For editors. A pool in a request has its name from the URL, so its own schema does not require one.
fn require_names(pools: &mut schemars::Schema) {
    pools.ensure_object()["items"]["allOf"] = json!([{"required": ["name"]}]);
}

/// The `kind` of a document that is something else, such as a manifest or a kind config.
fn foreign_kind<'o, 'a>(fleet: &'o Object<'a>) -> Option<(&'o Field<'a>, &'a str)> {
    let field = fleet.get("kind")?;
    let Content::Scalar(Scalar { text, .. }) = &field.tree().content else {
        return None;
    };
    // A manifest may have a `name` at its top, but none of the others.
    let is_own = |name: &&str| *name != "name" && fleet.has(name);
    let is_fleet =
        text.to_lowercase().contains("fleet") || field_names::<Fleet>().iter().any(is_own);
    (!is_fleet).then_some((field, text))
}
