//! Keeps a case to itself on a cluster that is not its own.
//!
//! Its nodes get a prefix that steps need not write. Every node's name in a step gets it, whether
//! or not the case has such a node, so no step can name a real one.

use fauxlet_formats::{Fleet, Quantity};
use fauxlet_model::api::FLEET_LABEL;
use serde_json::{Value, json};

use crate::fleet::split_node_name;

const TAINT_KEY: &str = "fauxlet.dev/node";
/// How much of [`Isolation::resource`] a node has. Each container takes one.
const ROOM: Quantity = Quantity::from_units(1_000_000);

/// The fields and labels whose value names a node or a pool.
const NODE_KEYS: [&str; 4] = [
    "nodeName",
    "spec.nodeName",
    "kubernetes.io/hostname",
    "fauxlet.dev/pool",
];

#[derive(Clone, Debug)]
pub struct Isolation {
    pub namespace: String,
    /// Empty on a control plane of the case's own, where nothing is changed.
    pub prefix: String,
    pools: Vec<String>,
}

impl Isolation {
    /// For a control plane of the case's own.
    pub fn open() -> Self {
        Self {
            namespace: "default".to_owned(),
            prefix: String::new(),
            pools: Vec::new(),
        }
    }

    /// Renames the fleet and its pools. The name is not drawn from the seed: two runs of one
    /// command may share a cluster.
    pub fn around(fleet: &mut Fleet) -> Self {
        let id: String = std::iter::repeat_with(fastrand::lowercase)
            .take(6)
            .collect();
        let isolation = Self {
            namespace: format!("fauxlet-{id}"),
            prefix: format!("{id}-"),
            pools: fleet.pools.iter().map(|pool| pool.name.clone()).collect(),
        };
        fleet.name = isolation.namespace.clone();
        for pool in &mut fleet.pools {
            pool.name = isolation.name(&pool.name);
            pool.capacity.insert(isolation.resource(), ROOM);
        }
        let rules = fleet.behaviors.iter_mut();
        rules.for_each(|rule| isolation.move_from_default(&mut rule.pods.namespace));
        isolation
    }

    pub fn is_shared(&self) -> bool {
        !self.prefix.is_empty()
    }

    /// An extended resource that only the case's nodes have.
    pub fn resource(&self) -> String {
        format!("fauxlet.dev/{}node", self.prefix)
    }

    /// The real name of a node or a pool.
    pub fn name(&self, name: &str) -> String {
        format!(
            "{}{}",
            self.prefix,
            name.strip_prefix(&self.prefix).unwrap_or(name)
        )
    }

    /// The namespace that a step means.
    pub fn namespace_for<'a>(&'a self, written: Option<&'a str>) -> &'a str {
        written
            .filter(|name| !["", "default"].contains(name))
            .unwrap_or(&self.namespace)
    }

    pub fn move_from_default(&self, namespace: &mut Option<String>) {
        *namespace = namespace
            .as_deref()
            .map(|name| self.namespace_for(Some(name)).to_owned());
    }

    /// Whether objects of this kind in this namespace have the names of nodes.
    pub fn is_named_after_nodes(kind: &str, namespace: &str) -> bool {
        matches!(
            (kind, namespace),
            ("Node" | "CSINode", _) | ("Lease", "kube-node-lease")
        )
    }

    /// Whether an object is not that of someone else's node.
    pub fn admits(&self, kind: &str, object: &Value) -> bool {
        let ours = |name: &Value| {
            name.as_str()
                .is_none_or(|name| name.starts_with(&self.prefix))
        };
        let subject = &object["involvedObject"];
        match kind {
            "ResourceSlice" => ours(&object["spec"]["nodeName"]),
            "Event" => subject["kind"] != "Node" || ours(&subject["name"]),
            _ => {
                let namespace = object["metadata"]["namespace"].as_str().unwrap_or_default();
                !Self::is_named_after_nodes(kind, namespace) || ours(&object["metadata"]["name"])
            }
        }
    }

    /// An argument of a command, with the prefix if it is `NODE` or `KIND/NODE`.
    pub fn argument(&self, word: &str) -> String {
        let mut heads = ["node/", "nodes/", "no/", ""].into_iter();
        match heads.find_map(|head| Some((head, word.strip_prefix(head)?))) {
            Some((head, name)) if self.is_node(name) => format!("{head}{}", self.name(name)),
            _ => word.to_owned(),
        }
    }

    /// A shell script, with the prefix on each word that would get it as an argument. That includes
    /// one whose index the shell fills in, as `gpu-$i`.
    pub fn script(&self, script: &str) -> String {
        let ends_word = |c: char| c.is_whitespace() || ";&|<>()`".contains(c);
        let rename = |piece: &str| {
            let word = piece.trim_end_matches(ends_word);
            let (fixed, index) = word
                .split_once('$')
                .map_or((word, ""), |(head, _)| (head, "0"));
            let name = fixed.trim_matches(['\'', '"']);
            let renamed = self.argument(&format!("{name}{index}"));
            piece.replacen(name, renamed.strip_suffix(index).unwrap_or(name), 1)
        };
        script.split_inclusive(ends_word).map(rename).collect()
    }

    fn is_node(&self, name: &str) -> bool {
        split_node_name(name).is_some_and(|(pool, _)| self.pools.iter().any(|ours| ours == pool))
    }

    /// A label or field selector, with the prefix on each node and pool.
    pub fn selector(&self, selector: &str) -> String {
        let separators = [' ', ',', '=', '!', '(', ')'];
        let (mut key, mut in_list) = (None, false);
        let mut written = String::new();
        for piece in selector.split_inclusive(separators) {
            let word = piece.trim_end_matches(separators);
            if !["", "in", "notin"].contains(&word) {
                let names_node = key.is_some_and(|key| NODE_KEYS.contains(&key))
                    || self.is_node(word) && key == Some("metadata.name");
                if names_node && !word.starts_with(&self.prefix) {
                    written.push_str(&self.prefix);
                }
                key = key.or(Some(word));
            }
            written.push_str(piece);
            in_list = piece.ends_with('(') || in_list && !piece.ends_with(')');
            key = key.filter(|_| in_list || !piece.ends_with(','));
        }
        written
    }

    /// Renames the nodes in a manifest, and ties its pods, in templates too, to the case's nodes.
    pub fn manifest(&self, object: &mut Value) {
        if self.is_shared() {
            visit(object, &mut |key, value| {
                self.rename_nodes(key, value);
                if key == "spec" && value["containers"].is_array() {
                    self.tie(value);
                }
            });
        }
    }

    /// Renames the nodes in a patch.
    pub fn patch(&self, patch: &mut Value) {
        visit(patch, &mut |key, value| self.rename_nodes(key, value));
    }

    fn rename_nodes(&self, key: &str, value: &mut Value) {
        let rename = |name: &mut Value| {
            if let Some(text) = name.as_str().filter(|text| !text.is_empty()) {
                *name = self.name(text).into();
            }
        };
        let is_requirement = |key| NODE_KEYS.contains(&key) || key == "metadata.name";
        if NODE_KEYS.contains(&key) {
            rename(value);
        } else if value["key"].as_str().is_some_and(is_requirement)
            && let Some(Value::Array(names)) = value.get_mut("values")
        {
            names.iter_mut().for_each(rename);
        }
    }

    /// Makes a pod's spec tolerate the case's nodes, and select them.
    pub fn tie(&self, pod: &mut Value) {
        tolerate(pod);
        let Some(pod) = pod.as_object_mut() else {
            return;
        };
        match pod.entry("nodeSelector").or_insert(Value::Null) {
            Value::Object(labels) => {
                drop(labels.insert(FLEET_LABEL.to_owned(), json!(self.namespace)))
            }
            other => *other = json!({FLEET_LABEL: self.namespace}),
        }
    }
}

fn toleration() -> Value {
    json!({"key": TAINT_KEY, "operator": "Exists", "effect": "NoSchedule"})
}

/// Whether a pod's spec has the toleration that [`tolerate`] adds.
pub fn tolerates(pod: &Value) -> bool {
    let tolerations = pod["tolerations"].as_array();
    tolerations.is_some_and(|all| all.contains(&toleration()))
}

pub fn tolerate(pod: &mut Value) {
    match pod
        .as_object_mut()
        .map(|pod| pod.entry("tolerations").or_insert(Value::Null))
    {
        Some(Value::Array(tolerations)) => tolerations.push(toleration()),
        Some(other) => *other = json!([toleration()]),
        None => {}
    }
}

/// Visits every value below this one, with its key; that of a list's item is empty.
pub fn visit(value: &mut Value, change: &mut impl FnMut(&str, &mut Value)) {
    let children: Vec<(&str, _)> = match value {
        Value::Object(fields) => fields
            .iter_mut()
            .map(|(key, child)| (key.as_str(), child))
            .collect(),
        Value::Array(items) => items.iter_mut().map(|child| ("", child)).collect(),
        _ => return,
    };
    for (key, child) in children {
        change(key, child);
        visit(child, change);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn isolation() -> Isolation {
        Isolation {
            namespace: "fauxlet-x".to_owned(),
            prefix: "x-".to_owned(),
            pools: vec!["gpu".to_owned()],
        }
    }

    #[test]
    fn selectors_get_the_prefix_only_on_nodes_and_pools() {
        for (written, want) in [
            (
                "app=gpu,fauxlet.dev/pool!=gpu,b=gpu-0",
                "app=gpu,fauxlet.dev/pool!=x-gpu,b=gpu-0",
            ),
            (
                "kubernetes.io/hostname in (gpu-0,x-gpu-1, real),a",
                "kubernetes.io/hostname in (x-gpu-0,x-gpu-1, x-real),a",
            ),
            (
                "spec.nodeName=,metadata.name=web,spec.nodeName==gpu-0",
                "spec.nodeName=,metadata.name=web,spec.nodeName==x-gpu-0",
            ),
        ] {
            assert_eq!(isolation().selector(written), want);
            assert_eq!(Isolation::open().selector(written), written);
        }
    }

    #[test]
    fn only_an_argument_that_is_one_of_its_nodes_is_changed() {
        let words = [
            "gpu-0",
            "node/gpu-1",
            "x-gpu-0",
            "gpu",
            "web-0",
            "pod/gpu-0",
        ]
        .map(|word| isolation().argument(word));
        assert_eq!(
            words,
            [
                "x-gpu-0",
                "node/x-gpu-1",
                "x-gpu-0",
                "gpu",
                "web-0",
                "pod/gpu-0"
            ]
        );
    }

    #[test]
    fn a_script_gets_the_prefix_on_whole_words() {
        let want = "drain @gpu-0;get 'node/@gpu-1' $(a \"@gpu-2\") @gpu-$i @gpu-\"${N}\"\n\"${P}\"gpu-0 x-gpu-0 pod/gpu-0 gpu-0.log gpu";
        let written = want.replace('@', "");
        assert_eq!(isolation().script(&written), want.replace('@', "x-"));
        assert_eq!(Isolation::open().script(&written), written);
    }

    #[test]
    fn a_pod_in_any_template_cannot_reach_a_real_node() {
        let pod = json!({"containers": [], "nodeName": "real", "nodeSelector": {"a": "b"}, "tolerations": null,
            "affinity": {"terms": [{"key": "metadata.name", "values": ["gpu-0"]}]}});
        let mut cron = json!({"spec": {"jobTemplate": {"spec": {"template": {"spec": pod}}}}});
        isolation().manifest(&mut cron);
        let want = json!({"containers": [], "nodeName": "x-real", "nodeSelector": {"a": "b", FLEET_LABEL: "fauxlet-x"},
            "tolerations": [{"key": TAINT_KEY, "operator": "Exists", "effect": "NoSchedule"}],
            "affinity": {"terms": [{"key": "metadata.name", "values": ["x-gpu-0"]}]}});
        assert_eq!(
            cron["spec"]["jobTemplate"]["spec"]["template"]["spec"],
            want
        );
    }
}
