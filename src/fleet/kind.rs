//! Prepares a kind cluster for fake nodes, and refuses a fleet that would harm one that is not.

use std::path::Path;

use fauxlet_formats::Quantity;
use fauxlet_history::Json;
use fauxlet_model::api::FLEET_LABEL;
use k8s_openapi::api::apps::v1::DaemonSet;
use k8s_openapi::api::core::v1::Node;
use k8s_openapi::api::flowcontrol::v1::FlowSchema;
use kube::Api;
use kube::api::{DeleteParams, ListParams, Patch, PatchParams};
use serde_json::{Value, json};

use super::Error;
use crate::cluster::Cluster;

/// Both tolerate every taint, and so would put a pod on each fake node.
const DAEMONS: [&str; 2] = ["kindnet", "kube-proxy"];
const FAKE_LABELS: [&str; 2] = [FLEET_LABEL, "kwok.x-k8s.io/node"];
const FLOW_SCHEMA: &str = "fauxlet-leases";
/// Keeps the limits that were removed, for the undo.
const LIMITS_ANNOTATION: &str = "fauxlet.dev/limits";
const TERMS: [&str; 3] = [
    "nodeAffinity",
    "requiredDuringSchedulingIgnoredDuringExecution",
    "nodeSelectorTerms",
];
/// What kindnet takes by itself, and for each fake node with its two daemon pods, in KiB. `docs/kind.md` has the measurement.
const KINDNET_KIB: (i64, i64) = (22 << 10, 82);
/// So many conflicts in a row are a fight over the DaemonSet.
const TRIES: u32 = 50;

fn daemons(cluster: &Cluster) -> Api<DaemonSet> {
    Api::namespaced(cluster.client(), "kube-system")
}

/// Fails if so many fake nodes would take the real kindnet past its memory limit.
pub async fn check_room(cluster: &Cluster, fleet: &str, nodes: u32) -> Result<(), String> {
    // Whoever may not read it is not on a kind cluster of their own.
    let Ok(Some(kindnet)) = daemons(cluster).get_opt(DAEMONS[0]).await else {
        return Ok(());
    };
    let limit = json!(kindnet).at("spec.template.spec")["containers"][0]
        .at("resources.limits.memory")
        .amount();
    let most = ((limit.units() >> 10) - KINDNET_KIB.0).max(0) / KINDNET_KIB.1;
    if limit == Quantity::ZERO {
        return Ok(());
    }
    let others = ListParams::default().labels(&format!("{FLEET_LABEL},{FLEET_LABEL}!={fleet}"));
    let others = Api::<Node>::all(cluster.client())
        .list_metadata(&others)
        .await;
    if i64::from(nodes) + others.map_or(0, |it| it.items.len() as i64) <= most {
        return Ok(());
    }
    Err(format!(
        "more than {most} fake nodes would take the real kindnet past its memory limit of {limit}; first run\n  fauxlet prepare --context {}",
        crate::process::shell_word(cluster.context())
    ))
}

/// Makes the changes, or takes them back, and tells of each.
pub async fn prepare(
    (kubeconfig, context): (Option<&Path>, Option<&str>),
    is_undo: bool,
    is_dry: bool,
    tell: impl Fn(String),
) -> Result<usize, Error> {
    let cluster = Cluster::connect(kubeconfig, context).await?;
    tracing::info!("the cluster is {}", cluster.whereabouts());
    let failed = |error: kube::Error| Error::Environment(error.to_string());
    let mut params = PatchParams {
        dry_run: is_dry,
        ..PatchParams::default()
    };
    if context.is_none()
        && daemons(&cluster)
            .get_opt(DAEMONS[0])
            .await
            .map_err(failed)?
            .is_none()
    {
        let message = "that cluster has no kindnet, so it may not be kind's; if you mean it, name its --context";
        return Err(Error::Input(message.to_owned()));
    }
    let mut changes = 0;
    for name in DAEMONS {
        let changed = change(&daemons(&cluster), name, is_undo, &params).await;
        if let Some(what) = changed.map_err(failed)? {
            tell(format!("daemonset/{name}: {what}"));
            changes += 1;
        }
    }
    let schemas = Api::<FlowSchema>::all(cluster.client());
    // `v1` is served from 1.29 on, which is also when kubeadm's administrator lost its exemption.
    if cluster.version().minor >= 29
        && schemas
            .get_opt(FLOW_SCHEMA)
            .await
            .map_err(failed)?
            .is_some()
            == is_undo
    {
        if is_undo {
            let params = DeleteParams {
                dry_run: is_dry,
                ..DeleteParams::default()
            };
            schemas.delete(FLOW_SCHEMA, &params).await.map_err(failed)?;
            tell(format!("flowschema/{FLOW_SCHEMA}: goes"));
        } else {
            params.field_manager = Some("fauxlet".to_owned());
            schemas
                .patch(FLOW_SCHEMA, &params, &Patch::Apply(flow_schema()))
                .await
                .map_err(failed)?;
            tell(format!(
                "flowschema/{FLOW_SCHEMA}: gives the nodes' Leases a kubelet's priority"
            ));
        }
        changes += 1;
    }
    Ok(changes)
}

/// Says what it has changed in a DaemonSet, whose controller may write to it meanwhile.
async fn change(
    daemons: &Api<DaemonSet>,
    name: &str,
    is_undo: bool,
    params: &PatchParams,
) -> kube::Result<Option<String>> {
    let mut tries = 1..TRIES;
    loop {
        let daemon = daemons.get_opt(name).await?;
        let edited = daemon.and_then(|it| edit(&json!(it), name == DAEMONS[0], is_undo));
        let Some((what, patch)) = edited else {
            return Ok(None);
        };
        match daemons.patch(name, params, &Patch::Strategic(patch)).await {
            Err(kube::Error::Api(it)) if it.code == 409 && tries.next().is_some() => {}
            patched => return patched.map(|_| Some(what)),
        }
    }
}

/// Unset if the DaemonSet is as it should be. An affinity of its own stays.
fn edit(daemon: &Value, is_kindnet: bool, is_undo: bool) -> Option<(String, Value)> {
    let (pod, mut news) = (daemon.at("spec.template.spec"), Vec::new());
    let fences = FAKE_LABELS.map(|key| json!({"key": key, "operator": "DoesNotExist"}));
    let before = pod["affinity"].list(&TERMS.join("."));
    let mut terms = if before.is_empty() {
        vec![json!({})]
    } else {
        before.to_vec()
    };
    for term in &mut terms {
        let own = term
            .list("matchExpressions")
            .iter()
            .filter(|it| !fences.contains(it));
        let all = Vec::from_iter(own.chain(fences.iter().filter(|_| !is_undo)).cloned());
        term.as_object_mut()?.remove("matchExpressions");
        term.as_object_mut()?
            .extend((!all.is_empty()).then(|| ("matchExpressions".to_owned(), all.into())));
    }
    terms.retain(|it| *it != json!({}));
    let mut patch = json!({"metadata": {"resourceVersion": daemon.at("metadata.resourceVersion")}});
    if terms != before {
        news.push(if is_undo {
            "runs on fake nodes again"
        } else {
            "stays off fake nodes"
        });
        let is_bare = terms.is_empty()
            && pod
                .entries("affinity")
                .chain(pod.entries("affinity.nodeAffinity"))
                .count()
                == 2;
        let required = (!terms.is_empty()).then(|| json!({TERMS[2]: terms}));
        patch["spec"]["template"]["spec"]["affinity"] =
            json!((!is_bare).then(|| json!({TERMS[0]: {TERMS[1]: required}})));
    }
    let main = &pod["containers"][0];
    let saved = daemon.at("metadata.annotations")[LIMITS_ANNOTATION].as_str();
    let change = match is_undo {
        true => saved.map(|it| {
            (
                "has its limits again",
                serde_json::from_str(it).unwrap_or_default(),
                Value::Null,
            )
        }),
        false => (is_kindnet && main.has("resources.limits")).then(|| {
            (
                "has no limits",
                Value::Null,
                json!(main.at("resources.limits").to_string()),
            )
        }),
    };
    if let Some((what, limits, saved)) = change {
        news.push(what);
        patch["metadata"]["annotations"] = json!({LIMITS_ANNOTATION: saved});
        patch["spec"]["template"]["spec"]["containers"] =
            json!([{"name": main["name"], "resources": {"limits": limits}}]);
    }
    (!news.is_empty()).then(|| (news.join(", and "), patch))
}

/// kubeadm's administrator is one flow at a low priority, where Leases would queue behind pods.
fn flow_schema() -> Value {
    json!({
        "apiVersion": "flowcontrol.apiserver.k8s.io/v1",
        "kind": "FlowSchema",
        "metadata": {"name": FLOW_SCHEMA},
        "spec": {
            "matchingPrecedence": 400,
            "priorityLevelConfiguration": {"name": "node-high"},
            "distinguisherMethod": {"type": "ByUser"},
            "rules": [{
                "subjects": [{"kind": "Group", "group": {"name": "kubeadm:cluster-admins"}}],
                "resourceRules": [{"apiGroups": ["coordination.k8s.io"], "resources": ["leases"], "namespaces": ["kube-node-lease"], "verbs": ["get", "create", "update"]}],
            }],
        },
    })
}
