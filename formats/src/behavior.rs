//! What containers do, as set by an annotation or by the fleet's `behaviors`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::limits::MAX_TEXT_BYTES;
use crate::names::{DnsLabel, ObjectName};
use crate::resources::Usage;
use crate::schema::{AnyNumber, Map, rule};
use crate::{Content, DurationRange, Object, Problems, Resources, Selector, Tree};

/// An entry of the fleet's `behaviors`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BehaviorRule {
    #[serde(rename = "match", default)]
    pub pods: PodMatch,
    #[serde(flatten)]
    pub behavior: Behavior,
}

/// Chooses pods. What is unset matches every pod.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema
)]
#[serde(default)]
#[schemars(transform = rule(Self::check))]
pub struct PodMatch {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<DnsLabel>")]
    pub namespace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<ObjectName>")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Selector::is_empty")]
    pub labels: Selector,
}

/// What the containers of one pod do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Behavior {
    /// The top level, which is for ordinary containers.
    #[serde(flatten)]
    pub ordinary: ContainerBehavior,
    /// Any container by name. For an ordinary one, what this leaves unset comes from the top level.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "Map<DnsLabel, ContainerBehavior>")]
    pub containers: BTreeMap<String, ContainerBehavior>,
}

/// What one container does. Times count from each start of the container.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ContainerBehavior {
    /// How long it runs before it exits by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_for: Option<DurationRange>,
    /// The code of that exit.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 255))]
    pub exit_code: Option<i32>,
    /// Makes that exit a kill for lack of memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oom_killed: Option<bool>,
    /// Only its first so many runs end that way; later ones get the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times: Option<u32>,
    /// The image is not on the node at first, and takes this long to pull.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pull_for: Option<DurationRange>,
    /// The image is not on the node, and each pull fails with this text.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MAX_TEXT_BYTES))]
    pub pull_error: Option<String>,
    /// The runtime cannot start it, and says this.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MAX_TEXT_BYTES))]
    pub start_error: Option<String>,
    /// It is not ready, and its startup and readiness probes fail, until then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready_after: Option<DurationRange>,
    /// The time from SIGTERM to its exit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop_after: Option<DurationRange>,
    /// The code of that exit.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 255))]
    pub stop_exit_code: Option<i32>,
    /// The probes that fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<AnyNumber<ProbeKind>>")]
    pub fail_probes: Option<Vec<ProbeKind>>,
    /// When they begin to fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fail_probes_after: Option<DurationRange>,
    /// How long they fail; unset, for good.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fail_probes_for: Option<DurationRange>,
    /// The cpu, memory and ephemeral-storage that it uses.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Usage>")]
    pub usage: Option<Resources>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ProbeKind {
    Startup,
    Readiness,
    Liveness,
}

impl Behavior {
    /// Reads the annotation `fauxlet.dev/behavior`.
    pub fn parse(text: &str) -> Result<Self, Problems> {
        Tree::parse(text.as_bytes())?.decode(|field| field.decode())
    }
}

impl PodMatch {
    fn check(&mut self, pods: &Object) {
        if let Some(labels) = pods.get("labels")
            && matches!(&labels.tree().content, Content::Scalar(it) if it.text.trim().is_empty())
        {
            labels
                .report_slip("is empty, and would match every pod; leave it out if you mean that");
        }
    }

    pub fn matches(&self, namespace: &str, name: &str, labels: &BTreeMap<String, String>) -> bool {
        self.namespace
            .as_ref()
            .is_none_or(|wanted| wanted == namespace)
            && self.name.as_ref().is_none_or(|wanted| wanted == name)
            && self.labels.matches(labels)
    }
}

impl ContainerBehavior {
    /// This behavior, with what it leaves unset taken from `fallback`.
    pub fn or(&self, fallback: &Self) -> Self {
        let mut fields = json!(fallback);
        if let (Value::Object(fields), Value::Object(own)) = (&mut fields, json!(self)) {
            fields.extend(own);
        }
        Self::deserialize(&fields).expect("a behavior reads back as it prints")
    }
}
