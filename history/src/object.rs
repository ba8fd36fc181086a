//! An object, with how long its parts have been as they are.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use fauxlet_formats::Quantity;
use serde_json::Value;

use crate::json::Json;
use crate::record::{Time, Version};

/// Before any history.
pub const LONG_AGO: Time = i64::MIN / 2;

pub type Amounts = BTreeMap<String, Quantity>;

pub struct Object {
    pub kind: String,
    /// `namespace/name`, or the name alone.
    pub key: String,
    json: Value,
    /// The field manager of its last change, as far as its `managedFields` tell.
    pub writer: String,
    pub created: Time,
    pub changed: Time,
    /// Of its spec or its labels.
    pub spec_changed: Time,
    /// Of the status of its Ready condition.
    pub readiness_changed: Time,
    pub deleted: Time,
    /// When a pod was seen to get its node. Unset if it had one from the start.
    pub scheduled: Option<Time>,
    /// When an amount in a Node's allocatable last fell.
    pub shrunk: Time,
    /// How often in a row it has gone back to its version before last, and since when.
    pub flips: (u32, Time),
    /// Of this version and the one before.
    hashes: [u64; 2],
    requests: OnceCell<Amounts>,
}

impl Json for Object {
    fn json(&self) -> &Value {
        &self.json
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.key)
    }
}

pub fn key_of(object: &Value) -> String {
    key_in(
        object.text("metadata.namespace"),
        object.text("metadata.name"),
    )
}

pub fn key_in(namespace: &str, name: &str) -> String {
    match namespace {
        "" => name.to_owned(),
        _ => format!("{namespace}/{name}"),
    }
}

/// Whether an API group is one of Kubernetes' own.
pub fn is_built_in(group: &str) -> bool {
    !group.contains('.') || group.ends_with(".k8s.io")
}

/// What a history calls a kind.
pub fn kind_name(api_version: &str, kind: &str) -> String {
    match api_version.split_once('/') {
        Some((group, _)) if !is_built_in(group) => format!("{kind}.{group}"),
        _ => kind.to_owned(),
    }
}

impl Object {
    /// `old` is its version before. Flips count only from `last_input` on.
    pub fn new(
        Version { kind, object }: Version,
        now: Time,
        old: Option<&Self>,
        last_input: Time,
    ) -> Self {
        let since = |time: fn(&Self) -> Time, part: &dyn Fn(&Value) -> [&Value; 2]| {
            old.filter(|old| part(&old.json) == part(&object))
                .map_or(now, time)
        };
        let is_short = |old: &Self| {
            let now = object.at("status.allocatable");
            old.entries("status.allocatable")
                .any(|(name, it)| now[name] != *it && now[name].amount() < it.amount())
        };
        let hashes = [content_hash(&object), old.map_or(0, |old| old.hashes[0])];
        let is_bound = object.has("spec.nodeName");
        Self {
            key: key_of(&object),
            writer: writer(&object, old),
            created: old.map_or(now, |old| old.created),
            changed: now,
            spec_changed: since(|it| it.spec_changed, &|it| {
                [&it["spec"], it.at("metadata.labels")]
            }),
            readiness_changed: since(|it| it.readiness_changed, &|it| {
                [&it.condition("Ready")["status"]; 2]
            }),
            deleted: since(|it| it.deleted, &|it| {
                [it.at("metadata.deletionTimestamp"); 2]
            }),
            scheduled: old.and_then(|old| {
                old.scheduled
                    .or((is_bound && !old.has("spec.nodeName")).then_some(now))
            }),
            shrunk: old.map_or(LONG_AGO, |old| if is_short(old) { now } else { old.shrunk }),
            flips: match old {
                Some(old)
                    if old.hashes[1] == hashes[0]
                        && hashes[0] != hashes[1]
                        && old.flips.1 > last_input =>
                {
                    (old.flips.0 + 1, old.flips.1)
                }
                _ => (0, now),
            },
            hashes,
            requests: OnceCell::new(),
            kind,
            json: object,
        }
    }

    pub fn name(&self) -> &str {
        self.text("metadata.name")
    }

    pub fn namespace(&self) -> &str {
        self.text("metadata.namespace")
    }

    pub fn uid(&self) -> &str {
        self.text("metadata.uid")
    }

    pub fn labels(&self) -> &Value {
        self.at("metadata.labels")
    }

    /// The node that a pod or an attachment is on.
    pub fn node(&self) -> &str {
        self.text("spec.nodeName")
    }

    /// The reference to its controller.
    pub fn owner(&self) -> &Value {
        let mut owners = self.list("metadata.ownerReferences").iter();
        owners
            .find(|it| it.is("controller"))
            .unwrap_or(&Value::Null)
    }

    pub fn is_deleting(&self) -> bool {
        self.has("metadata.deletionTimestamp")
    }

    pub fn has_finalizer(&self, name: &str) -> bool {
        self.list("metadata.finalizers").iter().any(|it| it == name)
    }

    pub fn phase(&self) -> &str {
        self.text("status.phase")
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self.phase(), "Succeeded" | "Failed")
    }

    pub fn is_active(&self) -> bool {
        !self.is_terminal() && !self.is_deleting()
    }

    pub fn is_ready(&self) -> bool {
        self.holds("Ready")
    }

    /// Of a Node.
    pub fn is_out_of_service(&self) -> bool {
        let mut taints = self.list("spec.taints").iter();
        taints.any(|it| it["key"] == "node.kubernetes.io/out-of-service")
    }

    /// Whether a pod has a volume that a driver may serve.
    pub fn has_storage(&self) -> bool {
        let kinds = ["persistentVolumeClaim", "ephemeral", "csi"];
        self.list("spec.volumes")
            .iter()
            .any(|it| kinds.iter().any(|kind| it.has(kind)))
    }

    /// When a pod got its node.
    pub fn bound(&self) -> Time {
        self.scheduled.unwrap_or(self.created)
    }

    pub fn restarts(&self) -> i64 {
        let all =
            ["status.initContainerStatuses", "status.containerStatuses"].map(|it| self.list(it));
        all.into_iter()
            .flatten()
            .map(|it| it.number("restartCount"))
            .sum()
    }

    /// The keys of a pod's ResourceClaims.
    pub fn claims(&self) -> impl Iterator<Item = String> {
        let named = self
            .list("spec.resourceClaims")
            .iter()
            .chain(self.list("status.resourceClaimStatuses"));
        let all = named.chain([self.at("status.extendedResourceClaimStatus")]);
        all.filter_map(|it| Some(key_in(self.namespace(), it["resourceClaimName"].as_str()?)))
    }

    /// A claim's allocated devices.
    pub fn results(&self) -> &[Value] {
        self.list("status.allocation.devices.results")
    }

    /// What a pod takes of a node. The model has its own reckoning, which this one judges.
    pub fn requests(&self) -> &Amounts {
        fn add(sum: &mut Amounts, amounts: &Value) {
            for (name, amount) in amounts.as_object().into_iter().flatten() {
                *sum.entry(name.clone()).or_default() += amount.amount();
            }
        }
        self.requests.get_or_init(|| {
            let (mut sum, mut peaks) = (
                Amounts::from([("pods".into(), Quantity::from_units(1))]),
                Vec::new(),
            );
            for init in self.list("spec.initContainers") {
                let mut peak = sum.clone();
                add(&mut peak, init.at("resources.requests"));
                match init["restartPolicy"] == "Always" {
                    true => sum = peak,
                    false => peaks.extend(peak),
                }
            }
            self.list("spec.containers")
                .iter()
                .for_each(|it| add(&mut sum, it.at("resources.requests")));
            for (name, peak) in peaks {
                let total = sum.entry(name).or_default();
                *total = peak.max(*total);
            }
            sum.extend(
                self.entries("spec.resources.requests")
                    .map(|(name, it)| (name.clone(), it.amount())),
            );
            add(&mut sum, self.at("spec.overhead"));
            sum.retain(|_, amount| !amount.is_zero());
            sum
        })
    }
}

/// Of all but what changes with every write.
fn content_hash(object: &Value) -> u64 {
    let (mut hasher, top) = (
        DefaultHasher::new(),
        object.as_object().into_iter().flatten(),
    );
    let parts = top.chain(object.entries("metadata"));
    let is_content =
        |key: &str| !["metadata", "resourceVersion", "managedFields", "generation"].contains(&key);
    parts
        .filter(|(key, _)| is_content(key))
        .for_each(|part| part.hash(&mut hasher));
    hasher.finish()
}

/// The entries' times are whole seconds, so one that has changed goes before a tie.
fn writer(object: &Value, old: Option<&Object>) -> String {
    // Neither a binding nor a deletion leaves an entry.
    let is_new = |path| old.is_some_and(|old| !old.has(path)) && object.has(path);
    if is_new("spec.nodeName") && object.has("spec.schedulerName") {
        return object.text("spec.schedulerName").to_owned();
    } else if is_new("metadata.deletionTimestamp") {
        return String::new();
    }
    let before = old.map_or(&[][..], |old| old.list("metadata.managedFields"));
    let managers = object.list("metadata.managedFields").iter();
    let is_status = old.is_some_and(|old| old.json["status"] != object["status"]);
    let last = managers.max_by_key(|it| {
        (
            it.text("time"),
            !before.contains(it),
            it.has("subresource") == is_status,
        )
    });
    last.map(|it| it.text("manager").to_owned())
        .unwrap_or_default()
}
