//! Static pods and their mirrors. See `config/common.go` and `pod/mirror_client.go`.
//!
//! A static pod's worker gets each version of the mirror as a version of its own pod, so that it
//! needs to know of mirrors only where it writes.

use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::StaticPod;
use serde_json::{Value, json};

use crate::api::{Meta, Node, Pod, Request, RestartPolicy, Seed, Time, Uid};
use crate::world::World;

const HASH: &str = "kubernetes.io/config.hash";
const MIRROR: &str = "kubernetes.io/config.mirror";
/// How long a kubelet that has started waits for the API server, before it runs these without.
const PATIENCE: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_secs(10);
/// `kubectl delete` waits for ever if the next mirror comes before its watch has begun.
const SOONEST_AGAIN: Duration = Duration::from_secs(1);

pub(crate) struct StaticPods {
    all: Vec<Entry>,
    /// When they start if the API server is still silent. Unset once they have workers.
    pub starts_alone: Option<Time>,
}

struct Entry {
    pod: Arc<Pod>,
    manifest: Value,
    /// The newest version of it that came from a mirror, while that exists.
    mirrored: Option<Arc<Pod>>,
    /// When to ask for a mirror.
    due: Time,
}

impl StaticPods {
    pub fn new(world: &mut World) -> Self {
        let pool = world.config.pool.clone();
        let all: Vec<Entry> = pool
            .static_pods
            .iter()
            .filter_map(|it| Entry::new(world, it))
            .collect();
        // Only the API server can say what a machine ran before fauxlet started.
        let starts_alone =
            (!all.is_empty() && world.machine.is_known).then(|| world.now + PATIENCE);
        Self { all, starts_alone }
    }

    /// The newest version of each.
    pub fn pods(&self) -> impl Iterator<Item = Arc<Pod>> {
        self.all
            .iter()
            .map(|it| it.mirrored.as_ref().unwrap_or(&it.pod).clone())
    }

    /// What a pod from the API server is to the kubelet. A mirror of nothing is deleted.
    pub fn translate(&mut self, world: &mut World, pod: Arc<Pod>) -> Option<Arc<Pod>> {
        let Some(hash) = pod.metadata.annotations.get(MIRROR) else {
            return Some(pod);
        };
        let is_own = |it: &&mut Entry| {
            *it.pod.metadata.uid == *hash && it.pod.full_name() == pod.full_name()
        };
        let entry = self.all.iter_mut().find(is_own);
        // What an earlier kubelet ended, as for a shutdown, this one runs again.
        let is_stale = |it: &Entry| {
            it.mirrored.is_none()
                && pod.status.phase.is_terminal()
                && it.pod.spec.restart_policy == RestartPolicy::Always
        };
        let Some(entry) =
            entry.filter(|it| pod.metadata.deletion_timestamp.is_none() && !is_stale(it))
        else {
            if !world.config.is_adopted()
                || self
                    .all
                    .iter()
                    .any(|it| it.pod.full_name() == pod.full_name())
            {
                world.request(Request::DeletePod((&*pod).into()));
            }
            return None;
        };
        let resource_version = pod.metadata.resource_version;
        let own = Arc::new(Pod {
            metadata: Meta {
                resource_version,
                ..entry.pod.metadata.clone()
            },
            status: pod.status.clone(),
            mirror: Some(pod.metadata.uid.clone()),
            ..(*entry.pod).clone()
        });
        let is_newer = |known: &Arc<Pod>| known.metadata.resource_version > resource_version;
        if !entry.mirrored.as_ref().is_some_and(is_newer)
            && entry.pod.metadata.resource_version <= resource_version
        {
            entry.mirrored = Some(own.clone());
        }
        Some(own)
    }

    /// The pod whose mirror this is.
    pub fn of_mirror(&self, uid: &Uid) -> Option<Uid> {
        let mut mirrored = self.all.iter().filter_map(|it| it.mirrored.as_ref());
        Some(
            mirrored
                .find(|it| it.mirror.as_ref() == Some(uid))?
                .metadata
                .uid
                .clone(),
        )
    }

    /// Returns the pods whose mirrors are gone, as they are without.
    pub fn lose_mirrors(&mut self, now: Time, is_gone: impl Fn(&Uid) -> bool) -> Vec<Arc<Pod>> {
        let lose = |entry: &mut Entry| {
            let last = entry
                .mirrored
                .take_if(|it| it.mirror.iter().all(&is_gone))?;
            // A late answer about the old mirror is older than this.
            Arc::make_mut(&mut entry.pod).metadata.resource_version =
                last.metadata.resource_version + 1;
            entry.due = now + SOONEST_AGAIN;
            Some(entry.pod.clone())
        };
        self.all.iter_mut().filter_map(lose).collect()
    }

    /// Asks for the mirrors that are missing. The watch brings them.
    pub fn create_mirrors(&mut self, world: &mut World, node: &Node) {
        for entry in &mut self.all {
            if entry.mirrored.is_some() || !world.is_past(entry.due) {
                continue;
            }
            entry.due = world.now + RETRY;
            let (mut mirror, meta) = (entry.manifest.clone(), &node.metadata);
            mirror["metadata"]["annotations"][MIRROR] = json!(*entry.pod.metadata.uid);
            mirror["metadata"]["ownerReferences"] = json!([{"apiVersion": "v1", "kind": "Node", "name": meta.name, "uid": *meta.uid, "controller": true}]);
            let namespace = entry.pod.metadata.namespace.clone();
            world.request(Request::CreateMirror {
                namespace,
                body: mirror.to_string(),
            });
        }
    }

    pub fn next_creation(&self) -> Option<Time> {
        self.all
            .iter()
            .filter(|it| it.mirrored.is_none())
            .map(|it| it.due)
            .min()
    }
}

impl Entry {
    fn new(world: &mut World, written: &StaticPod) -> Option<Self> {
        let (node, (namespace, name)) = (&world.config.name, written.name());
        let hash = Seed::default()
            .text(node)
            .text(&written.0.to_string())
            .rng()
            .u128(..);
        let hash = format!("{hash:032x}");
        let given = |field: &str| {
            written.0["metadata"][field]
                .as_object()
                .cloned()
                .unwrap_or_default()
        };
        let mut manifest = json!({
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": format!("{name}-{node}"), "namespace": namespace, "labels": given("labels"), "annotations": given("annotations")},
            "spec": written.0["spec"].as_object()?,
        });
        let seen =
            jiff::Timestamp::from_nanosecond(world.now.unix_nanos().into()).unwrap_or_default();
        let annotations = &mut manifest["metadata"]["annotations"];
        annotations[HASH] = json!(hash);
        annotations["kubernetes.io/config.seen"] = json!(format!("{seen:.9}"));
        annotations["kubernetes.io/config.source"] = json!("file");
        let spec = &mut manifest["spec"];
        spec["nodeName"] = json!(node);
        let mut tolerations = spec["tolerations"].as_array().cloned().unwrap_or_default();
        tolerations.push(json!({"operator": "Exists", "effect": "NoExecute"}));
        spec["tolerations"] = json!(tolerations);
        for list in ["initContainers", "containers"] {
            let containers = spec.get_mut(list).and_then(Value::as_array_mut);
            containers
                .into_iter()
                .flatten()
                .filter(|it| it.is_object())
                .for_each(fill_in_defaults);
        }
        let read = serde_json::from_str::<Pod>(&manifest.to_string());
        let mut pod = read
            .map_err(|why| {
                world.note(
                    "pod-rejected",
                    None,
                    format!("the static pod {name} cannot be read: {why}"),
                )
            })
            .ok()?;
        pod.metadata.uid = hash.into();
        Some(Self {
            pod: Arc::new(pod),
            manifest,
            mirrored: None,
            due: Time::default(),
        })
    }
}

/// Those of the API's defaults that a node acts on.
fn fill_in_defaults(container: &mut Value) {
    let or = |object: &mut Value, key: &str, value: Value| {
        object
            .as_object_mut()
            .map(|fields| fields.entry(key).or_insert(value));
    };
    let image = container["image"].as_str().unwrap_or_default();
    let is_latest = crate::image_name::full_image_name(image).ends_with(":latest");
    or(
        container,
        "imagePullPolicy",
        json!(if is_latest { "Always" } else { "IfNotPresent" }),
    );
    for name in ["startupProbe", "readinessProbe", "livenessProbe"] {
        for (key, value) in [
            ("periodSeconds", 10),
            ("successThreshold", 1),
            ("failureThreshold", 3),
        ] {
            container
                .get_mut(name)
                .into_iter()
                .for_each(|probe| or(probe, key, json!(value)));
        }
    }
    for port in container
        .get_mut("ports")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
    {
        or(port, "protocol", json!("TCP"));
    }
    for (name, limit) in container["resources"]["limits"]
        .as_object()
        .cloned()
        .unwrap_or_default()
    {
        or(&mut container["resources"], "requests", json!({}));
        or(&mut container["resources"]["requests"], &name, limit);
    }
}
