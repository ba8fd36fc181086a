//! Keeps what belongs to other people out of a history.

use std::collections::HashSet;
use std::sync::LazyLock;

use fauxlet_history::{Json, What};
use parking_lot::RwLock;
use regex::Regex;

/// How much of a cluster is recorded.
#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    /// All of it, since the control plane is fauxlet's own.
    Whole,
    /// The fleet's nodes, and this namespace.
    Case(String),
    /// The fleet's nodes, and the pods on them.
    Nodes,
}

pub struct Sieve {
    pub scope: Scope,
    nodes: RwLock<HashSet<String>>,
}

/// The server writes an object's own name and namespace first, and `nodeName` after any user's keys.
static NAMES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    ["name", "namespace", "nodeName"]
        .map(|key| Regex::new(&format!(r#""{key}":"[^"]*"#)).expect("a valid pattern"))
});

impl Sieve {
    pub fn new(scope: Scope) -> Self {
        Self {
            scope,
            nodes: RwLock::default(),
        }
    }

    pub fn set_own(&self, node: &str, is_own: bool) {
        match is_own {
            _ if self.scope == Scope::Whole => {}
            true => _ = self.nodes.write().insert(node.to_owned()),
            false => _ = self.nodes.write().remove(node),
        }
    }

    pub fn admits(&self, what: &What) -> bool {
        let Scope::Case(own) = &self.scope else {
            return true;
        };
        let is_own = |key: &str| {
            key.split_once('/')
                .is_none_or(|(namespace, _)| namespace == own)
        };
        match what {
            What::Run(run) => is_own(&run.pod),
            What::Event(event) => event.pod.as_deref().is_none_or(is_own),
            What::Journal(entry) => is_own(entry.text("pod")),
            What::Call(call) if call.rpc.ends_with("Resources") => {
                call.about.iter().all(|it| is_own(it))
            }
            _ => true,
        }
    }

    /// For a Node, a pod or a ResourceSlice.
    pub fn admits_object(&self, kind: &str, json: &str) -> bool {
        let [name, namespace, node] = &*NAMES;
        fn value(found: Option<regex::Match<'_>>) -> Option<&str> {
            found?.as_str().rsplit('"').next()
        }
        let is_own = |found| value(found).is_some_and(|it| self.nodes.read().contains(it));
        match (&self.scope, kind) {
            (Scope::Whole, _) => true,
            (Scope::Case(own), "Pod") => value(namespace.find(json)) == Some(own),
            (_, "Node") => is_own(name.find(json)),
            _ => is_own(node.find_iter(json).last()),
        }
    }
}
