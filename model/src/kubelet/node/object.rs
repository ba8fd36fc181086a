//! Writes a Node, and patches for it, as JSON.

use fauxlet_formats::{Pool, Quirk, Resources, Taint};
use serde_json::{Value, json};

use super::status::Status;
use crate::api::{
    FLEET_LABEL, Labels, Node, NodeCondition, OWNER_ANNOTATION, POOL_LABEL, Player, Seed,
    SystemInfo, Text,
};
use crate::image_name::full_image_name;
use crate::kubelet::features;
use crate::kubelet::pod::image_size;
use crate::resources::is_huge_pages;
use crate::world::{World, uuid};
use crate::{Config, KUBELET_PORT};

const ATTACH_ANNOTATION: &str = "volumes.kubernetes.io/controller-managed-attach-detach";
/// Tells metrics-server where a node's metrics are, among those of all nodes at its address.
const METRICS_ANNOTATION: &str = "metrics.k8s.io/resource-metrics-path";

/// Keeps a cloud's service controller from handing the Node to its load balancers.
pub const NO_LOAD_BALANCER_LABEL: &str = "node.kubernetes.io/exclude-from-external-load-balancers";

/// The labels that a kubelet puts right whenever it writes.
const REPAIRED_LABELS: [&str; 2] = ["kubernetes.io/os", "kubernetes.io/arch"];

/// Those that it also puts right when it starts. All others apply only at creation.
const WELL_KNOWN_LABELS: [&str; 9] = [
    "kubernetes.io/hostname",
    "beta.kubernetes.io/os",
    "beta.kubernetes.io/arch",
    "topology.kubernetes.io/zone",
    "topology.kubernetes.io/region",
    "failure-domain.beta.kubernetes.io/zone",
    "failure-domain.beta.kubernetes.io/region",
    "node.kubernetes.io/instance-type",
    "beta.kubernetes.io/instance-type",
];

fn labels(config: &Config) -> Labels {
    let info = &config.pool.node_info;
    let defaults = [
        ("kubernetes.io/hostname", &config.name),
        ("kubernetes.io/os", &info.operating_system),
        ("kubernetes.io/arch", &info.architecture),
        ("beta.kubernetes.io/os", &info.operating_system),
        ("beta.kubernetes.io/arch", &info.architecture),
    ];
    let own = [
        (POOL_LABEL, &config.pool.name),
        (FLEET_LABEL, &config.fleet),
    ];
    let owned = |(key, value): (&str, &String)| (key.to_owned(), value.clone());
    let dealt = config.pool.labels_of(config.index);
    defaults
        .map(owned)
        .into_iter()
        .chain(dealt)
        .chain(own.map(owned))
        .collect()
}

fn metrics_annotation(config: &Config) -> Option<(String, String)> {
    let path = format!("/nodes/{}/metrics/resource", config.name);
    let endpoint = config.endpoint.as_ref();
    endpoint.map(|_| (METRICS_ANNOTATION.to_owned(), path))
}

/// A cloud provider that the pool waits for gives the ID itself.
pub fn provider_id(pool: &Pool, node: &str, prefix: Option<&str>) -> Option<String> {
    let own = pool
        .provider_id
        .as_ref()
        .map(|id| id.replace("{node}", node));
    let prefix = prefix.filter(|_| !pool.kubelet.external_cloud_provider);
    own.or_else(|| Some(format!("{}{node}", prefix?)))
}

/// The taints that a Node of this pool registers with.
pub fn taints(pool: &Pool, is_marked_as_fake: bool) -> Vec<Taint> {
    let mut taints = pool.taints.clone();
    for (is_wanted, key, value) in [
        (is_marked_as_fake, "fauxlet.dev/node", "fake"),
        (
            pool.kubelet.external_cloud_provider,
            "node.cloudprovider.kubernetes.io/uninitialized",
            "true",
        ),
    ] {
        let is_it = |own: &Taint| own.key == key && own.effect == "NoSchedule";
        if is_wanted && !taints.iter().any(is_it) {
            taints.push(Taint {
                key: key.into(),
                value: value.into(),
                effect: "NoSchedule".into(),
            });
        }
    }
    taints
}

pub fn new_node(world: &World, status: &Status) -> String {
    let config = &world.config;
    let pool = &config.pool;
    let mut annotations = pool.annotations.clone();
    annotations.insert(ATTACH_ANNOTATION.to_owned(), "true".to_owned());
    annotations.insert(OWNER_ANNOTATION.to_owned(), config.player.to_string());
    annotations.extend(metrics_annotation(config));
    let mut labels = labels(config);
    if config.provider_prefix.is_some() && !labels.contains_key(NO_LOAD_BALANCER_LABEL) {
        labels.insert(NO_LOAD_BALANCER_LABEL.to_owned(), "true".to_owned());
    }
    json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": config.name, "labels": labels, "annotations": annotations},
        "spec": {
            "taints": taints(pool, config.taint),
            "providerID": provider_id(pool, &config.name, config.provider_prefix),
        },
        "status": status_json(world, &Node::default(), status),
    })
    .to_string()
}

/// A strategic merge patch that gives `node` this status, and fails on any other Node.
pub fn patch(world: &World, node: &Node, status: &Status, is_first: bool) -> String {
    let mut labels = labels(&world.config);
    labels.retain(|key, _| {
        REPAIRED_LABELS.contains(&key.as_str())
            || is_first && WELL_KNOWN_LABELS.contains(&key.as_str())
    });
    let mut body = json!({
        "metadata": {"uid": node.metadata.uid, "labels": labels},
        "status": status_json(world, node, status),
    });
    if is_first {
        body["metadata"]["annotations"] = json!({ATTACH_ANNOTATION: "true"});
    }
    if Player::of(&node.metadata).is_none() {
        body["metadata"]["annotations"][OWNER_ANNOTATION] = world.config.player.to_string().into();
    }
    finish_patch(world, node, body)
}

fn finish_patch(world: &World, node: &Node, mut body: Value) -> String {
    if let Some((key, path)) = metrics_annotation(&world.config) {
        body["metadata"]["annotations"][key] = path.into();
    }
    if let Some(addresses) = body["status"]
        .get_mut("addresses")
        .and_then(Value::as_array_mut)
        .filter(|_| !node.status.addresses.is_empty())
    {
        // Addresses merge by type, so an old one would stay unless the list is replaced.
        addresses.push(json!({"$patch": "replace"}));
    }
    body.to_string()
}

/// The like for a Node of somebody else's making, whose metadata and addresses stay as they are
/// unless they have to lead to an `endpoint`.
pub fn adopted_patch(world: &World, node: &Node, status: &Status) -> String {
    let mut fields = status_json(world, node, status);
    fields["phase"] = json!("Running");
    if let Some(fields) = fields
        .as_object_mut()
        .filter(|_| status.conditions.is_empty())
    {
        fields.remove("conditions");
    }
    let body = json!({"metadata": {"uid": node.metadata.uid}, "status": fields});
    finish_patch(world, node, body)
}

/// Whether two versions of a Node differ in something that `status` would set.
pub fn differs(status: &Status, a: &Node, b: &Node) -> bool {
    let state = |node: &'_ Node, kind: &str| {
        node.status
            .condition(kind)
            .map(|one| (one.status.clone(), one.reason.clone(), one.message.clone()))
    };
    status
        .conditions
        .iter()
        .any(|own| state(a, &own.kind) != state(b, &own.kind))
        || REPAIRED_LABELS
            .iter()
            .any(|&key| a.metadata.labels.get(key) != b.metadata.labels.get(key))
        || a.metadata.annotations.get(OWNER_ANNOTATION)
            != b.metadata.annotations.get(OWNER_ANNOTATION)
        || a.status.capacity != b.status.capacity
        || a.status.allocatable != b.status.allocatable
        || a.status.addresses != b.status.addresses
        || a.status.declared_features != b.status.declared_features
        || a.status.node_info != b.status.node_info
        || a.status.volumes_in_use != b.status.volumes_in_use
}

fn status_json(world: &World, old: &Node, status: &Status) -> Value {
    let config = &world.config;
    let conditions: Vec<NodeCondition> = (status.conditions.iter())
        .map(|new| {
            let same = old
                .status
                .condition(&new.kind)
                .filter(|old| old.status == new.status);
            NodeCondition {
                last_heartbeat_time: Some(world.now),
                last_transition_time: same
                    .and_then(|old| old.last_transition_time)
                    .or(Some(world.now)),
                ..new.clone()
            }
        })
        .collect();
    let ip = world
        .machine
        .address
        .as_ref()
        .filter(|_| config.internal_ip);
    let ip = ip.map(|address| json!({"type": "InternalIP", "address": address.ip}));
    // Every caller falls back on the host name, and no network plugin adds a route for it.
    let (host, port) = match &config.endpoint {
        Some(endpoint) => (**endpoint).clone(),
        None => (config.name.clone(), KUBELET_PORT),
    };
    let addresses: Vec<Value> = ip
        .into_iter()
        .chain([json!({"type": "Hostname", "address": host})])
        .collect();
    let images: Vec<Value> = (status.images.iter())
        .map(|image| json!({"names": [full_image_name(image)], "sizeBytes": image_size(image)}))
        .collect();
    let mut fields = json!({ "capacity": replacing(&old.status.capacity, &status.capacity, is_huge_pages),
        "allocatable": replacing(&old.status.allocatable, &status.allocatable, |_| true),
        "conditions": conditions,
        "daemonEndpoints": {"kubeletEndpoint": {"Port": port}},
        "nodeInfo": system_info(world),
        "images": images,
        "volumesInUse": status.volumes_in_use, });
    let features = features::declared(world);
    if !features.is_empty() || old.status.declared_features.is_some() {
        fields["declaredFeatures"] = json!(Some(features).filter(|it| !it.is_empty()));
    }
    // A cloud provider or the Node's maker has the last word on its addresses.
    let are_others = config.is_adopted() && config.endpoint.is_none()
        || config.pool.kubelet.external_cloud_provider;
    if !are_others || old.status.addresses.is_empty() {
        fields["addresses"] = addresses.into();
    }
    fields
}

/// The entries of `new` that change something, and null for those of `old` that are to go.
///
/// Leaving the rest out keeps a patch from undoing what somebody else has just written.
fn replacing(old: &Resources, new: &Resources, may_go: impl Fn(&str) -> bool) -> Value {
    let gone = old
        .keys()
        .filter(|name| !new.contains_key(*name) && may_go(name));
    let changed = new
        .iter()
        .filter(|&(name, amount)| old.get(name) != Some(amount));
    let changed = changed.map(|(name, amount)| (name.clone(), json!(amount)));
    gone.map(|name| (name.clone(), Value::Null))
        .chain(changed)
        .collect()
}

fn system_info(world: &World) -> SystemInfo {
    let config = &world.config;
    let info = &config.pool.node_info;
    let seed = Seed::default().text(&config.fleet).text(&config.name);
    let system_uuid = match (config.generation, &config.adopted) {
        (0, Some(uid)) => uid.to_string(),
        (0, None) => uuid(seed.rng()),
        (generation, _) => uuid(seed.turn(generation.into()).rng()),
    };
    let version = smol_str::format_smolstr!(
        "v1.{}.{}",
        config.version.minor,
        config.version.patch.unwrap_or(0)
    );
    SystemInfo {
        machine_id: system_uuid.replace('-', ""),
        system_uuid,
        boot_id: world.machine.boot_id.clone(),
        kernel_version: Text::new(&info.kernel_version),
        os_image: Text::new(&info.os_image),
        container_runtime_version: Text::new(info.runtime(config.version)),
        kube_proxy_version: if world.has(Quirk::EmptyKubeProxyVersion) {
            Text::default()
        } else {
            version.clone()
        },
        kubelet_version: version,
        operating_system: Text::new(&info.operating_system),
        architecture: Text::new(&info.architecture),
    }
}
