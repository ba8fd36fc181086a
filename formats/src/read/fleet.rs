//! The top level of a fleet file, and its `controlPlane`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Origin, adopt, bounded_list, kubelet, pool, resolve};
use crate::arguments::{self, Takes};
use crate::limits::{MAX_BEHAVIORS, MAX_NODES, MAX_POOLS};
use crate::{
    Component, ComponentSettings, Content, ControlPlane, Field, Fleet, Object, Pool, Problems,
    Scalar, Tree, Version, names, quoted,
};

/// The oldest minor version whose control plane `up` can start.
const OLDEST_CONTROL_PLANE: u32 = 18;
/// The oldest that serves `resource.k8s.io/v1`.
const OLDEST_WITH_DRA: u32 = 34;
/// The fields that no Kubernetes manifest has at its top, as it may have a `name`.
const OWN_FIELDS: [&str; 4] = ["pools", "adopt", "behaviors", "controlPlane"];

impl Fleet {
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
        let fleet = field.open_object()?;
        if let Some((field, kind)) = foreign_kind(&fleet) {
            field.report_slip(format!(
                "this is a {}, and no fleet file, which lists pools, as `pools: [{{name: node, count: 3}}]`",
                quoted(kind)
            ));
            return Some(Self::default());
        }
        // These mean nothing here. `x-` fields are a place for anchors, as in Compose files.
        let ignored = |name: &str| {
            ["apiVersion", "kind", "$schema"].contains(&name) || name.starts_with("x-")
        };
        fleet.allow(&[&["name"], &OWN_FIELDS[..]].concat(), ignored);
        let name = fleet.with("name", |name| name.name(names::short_name));
        let plane = fleet.with("controlPlane", |field| control_plane(field, folder));
        let plane = plane.unwrap_or_default();
        let mut decoded = Self {
            adopt: Vec::new(),
            name: name.unwrap_or(Self::default().name),
            pools: pools(&fleet, folder),
            behaviors: bounded_list(&fleet, "behaviors", MAX_BEHAVIORS, |rule| rule.decode()),
            control_plane: plane,
        };
        let rules = fleet.with("adopt", |rules| {
            rules.one_or_more(|rule| adopt::rule(rule, &decoded.pools))
        });
        for rule in rules.unwrap_or_default() {
            decoded.add_adoption(rule);
        }
        Some(decoded)
    }

    /// Whether a control plane of this version can carry it.
    pub fn check_version(&self, version: Option<Version>) -> Result<(), String> {
        let pool = self.pools.iter().find(|pool| !pool.dra_drivers.is_empty());
        match pool.zip(version.filter(|it| it.minor < OLDEST_WITH_DRA)) {
            Some((Pool { name, .. }, version)) => Err(format!(
                "the pool {name} has draDrivers, which take Kubernetes 1.{OLDEST_WITH_DRA} or later, not {version}; \
                 for an older kubelet, write `kubelet: {{version: {version}}}`"
            )),
            None => Ok(()),
        }
    }

    /// Holds a fleet that was built or changed in code to the rules and limits of a file.
    pub fn check(&self) -> Result<(), Problems> {
        let written = serde_json::to_value(self)
            .map_err(|error| Problems::unplaced("", error.to_string()))?;
        Tree::from(&written)
            .decode(|field| Self::decode(field, Path::new("/")))
            .map(drop)
    }
}

/// The `kind` of a document that is something else, such as a manifest or a kind config.
fn foreign_kind<'o, 'a>(fleet: &'o Object<'a>) -> Option<(&'o Field<'a>, &'a str)> {
    let field = fleet.get("kind")?;
    let Content::Scalar(Scalar { text, .. }) = &field.tree().content else {
        return None;
    };
    let is_fleet =
        text.to_lowercase().contains("fleet") || OWN_FIELDS.iter().any(|name| fleet.has(name));
    (!is_fleet).then_some((field, text))
}

fn pools(fleet: &Object, folder: &Path) -> Vec<Pool> {
    let mut shared = Shared::default();
    let pools = bounded_list(fleet, "pools", MAX_POOLS, |field| {
        let object = field.object(pool::FIELDS)?;
        let name = object
            .require("name")
            .and_then(|name| name.name(names::pool_name));
        let pool = pool::decode(&object, name.unwrap_or_default(), Origin::File(folder));
        shared.add(&pool, &object);
        Some(pool)
    });
    let nodes: u64 = pools.iter().map(|pool| u64::from(pool.count)).sum();
    if nodes > MAX_NODES.into() {
        fleet.report(
            "pools",
            format!("have {nodes} nodes in all, and the limit is {MAX_NODES}"),
        );
    }
    pool::limit_devices(fleet, "pools", &pools);
    pools
}

/// What the pools so far have claimed of the cluster's names.
#[derive(Default)]
struct Shared {
    /// Each pool's path in the file. A node's name splits at its last `-`, so pools with
    /// different names never share one.
    pools: BTreeMap<String, String>,
    /// The extended resource of each DeviceClass.
    classes: BTreeMap<String, Option<String>>,
}

impl Shared {
    fn add(&mut self, pool: &Pool, object: &Object) {
        let first = self
            .pools
            .insert(pool.name.clone(), object.whole().path().to_owned());
        if let Some(first) = first.filter(|_| !pool.name.is_empty()) {
            object.report(
                "name",
                format!(
                    "{first} is named {} too, so their nodes' names would clash; rename one",
                    quoted(&pool.name)
                ),
            );
        }
        for driver in pool
            .dra_drivers
            .iter()
            .filter_map(|driver| driver.settings())
        {
            let resource = self
                .classes
                .entry(driver.name.clone())
                .or_insert_with(|| driver.extended_resource.clone());
            if *resource != driver.extended_resource {
                let name = &driver.name;
                object.report("draDrivers", format!("{name} has another extendedResource in an earlier pool; they share a DeviceClass, so give both the same"));
            }
        }
    }
}

fn control_plane(field: &Field, folder: &Path) -> Option<ControlPlane> {
    let plane = field.object(&[&["kubernetes", "featureGates"], Component::NAMES].concat())?;
    let settings = |which: Component| {
        plane
            .with(which.name(), |field| component(field, which, folder))
            .unwrap_or_default()
    };
    Some(ControlPlane {
        kubernetes: plane.with("kubernetes", |field| match field.decode::<Version>()? {
            version if version.minor < OLDEST_CONTROL_PLANE => field.fail(format!(
                "{version} is too old; use 1.{OLDEST_CONTROL_PLANE} or later"
            )),
            version => Some(version),
        }),
        feature_gates: plane
            .with("featureGates", kubelet::feature_gates)
            .unwrap_or_default(),
        etcd: settings(Component::Etcd),
        api_server: settings(Component::ApiServer),
        scheduler: settings(Component::Scheduler),
        controller_manager: settings(Component::ControllerManager),
    })
}

fn component(field: &Field, which: Component, folder: &Path) -> Option<ComponentSettings> {
    let settings = field.object(&["binary", "args", "config"])?;
    if which != Component::Scheduler {
        settings.forbid(
            &["config"],
            "only the scheduler has a configuration file; use args",
        );
    }
    let path = |field: &Field| resolve(field, field.text()?, folder).map(PathBuf::from);
    let takes = match settings.has("binary") {
        true => Takes::Anything,
        false => Takes::OnlyFlags,
    };
    Some(ComponentSettings {
        binary: settings.with("binary", path),
        args: settings
            .with("args", |args| arguments::list(args, takes))
            .unwrap_or_default(),
        config: settings.with("config", path),
    })
}
