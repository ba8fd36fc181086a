//! Where a pod may go: selectors, taints and affinities.

use serde_json::Value;

use crate::json::Json;
use crate::object::Object;

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";

/// Whether `labels` have each entry of the map `wanted`.
pub fn has_labels(wanted: &Value, labels: &Value) -> bool {
    wanted
        .as_object()
        .into_iter()
        .flatten()
        .all(|(key, value)| labels[key] == *value)
}

/// A label selector that is absent selects nothing.
pub fn selects(selector: &Value, labels: &Value) -> bool {
    !selector.is_null()
        && has_labels(&selector["matchLabels"], labels)
        && selector
            .list("matchExpressions")
            .iter()
            .all(|it| meets(it, &labels[it.text("key")]))
}

fn meets(requirement: &Value, value: &Value) -> bool {
    let number = |it: &Value| it.as_str()?.parse::<i64>().ok();
    let numbers = number(value).zip(number(&requirement["values"][0]));
    match requirement.text("operator") {
        "In" => requirement.list("values").contains(value),
        "NotIn" => !requirement.list("values").contains(value),
        "Exists" => !value.is_null(),
        "DoesNotExist" => value.is_null(),
        "Gt" => numbers.is_some_and(|(own, bound)| own > bound),
        _ => numbers.is_some_and(|(own, bound)| own < bound),
    }
}

/// The terms of a pod spec's required node affinity.
pub fn node_terms(spec: &Value) -> &[Value] {
    spec.at("affinity.nodeAffinity")[REQUIRED].list("nodeSelectorTerms")
}

/// Those of its required `podAffinity` or `podAntiAffinity`.
pub fn pod_terms<'a>(pod: &'a Object, sort: &str) -> &'a [Value] {
    pod.at("spec.affinity")[sort].list(REQUIRED)
}

/// Whether a pod spec's node selector and affinity allow a node.
pub fn allows(spec: &Value, node: &Object) -> bool {
    let is_met = |term: &Value| {
        let (labels, fields) = (term.list("matchExpressions"), term.list("matchFields"));
        labels.len() + fields.len() > 0
            && labels
                .iter()
                .all(|it| meets(it, &node.labels()[it.text("key")]))
            && fields.iter().all(|it| meets(it, node.at("metadata.name")))
    };
    let terms = node_terms(spec);
    has_labels(&spec["nodeSelector"], node.labels())
        && (terms.is_empty() || terms.iter().any(is_met))
}

/// The first of these tolerations that is for the taint.
pub fn toleration<'a>(tolerations: &'a [Value], taint: &Value) -> Option<&'a Value> {
    tolerations.iter().find(|it| {
        ["key", "effect"]
            .iter()
            .all(|field| ["", taint.text(field)].contains(&it.text(field)))
            && (it["operator"] == "Exists" || it.text("value") == taint.text("value"))
    })
}

/// Whether a taint ever evicts whoever has these tolerations.
pub fn evicts(taint: &Value, tolerations: &[Value]) -> bool {
    taint["effect"] == "NoExecute"
        && toleration(tolerations, taint).is_none_or(|it| it.has("tolerationSeconds"))
}

/// The taints that keep a new pod with this spec off a node.
pub fn barring<'a>(spec: &'a Value, node: &'a Object) -> impl Iterator<Item = &'a Value> {
    let taints = node
        .list("spec.taints")
        .iter()
        .filter(|it| it["effect"] != "PreferNoSchedule");
    taints.filter(|taint| toleration(spec.list("tolerations"), taint).is_none())
}

/// Whether an affinity term of `owner` is about `other`. A selector of namespaces is taken to choose all.
pub fn is_about(term: &Value, owner: &Object, other: &Object) -> bool {
    let is_there = match term.list("namespaces") {
        _ if term.has("namespaceSelector") => true,
        [] => owner.namespace() == other.namespace(),
        listed => listed.iter().any(|it| it == other.namespace()),
    };
    is_there && selects(&term["labelSelector"], other.labels())
}
