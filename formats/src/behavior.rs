//! What containers do, as set by an annotation or by the fleet's `behaviors`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::limits::MAX_TEXT_BYTES;
use crate::names::{DnsLabel, Image, Kind, NamePattern};
use crate::resources::Usage;
use crate::schema::{AnyNumber, Map, rule};
use crate::{Content, DurationRange, Object, Problems, Resources, RunTime, Selector, Tree};

const OWNERS: [&str; 6] = [
    "CronJob",
    "DaemonSet",
    "Deployment",
    "Job",
    "ReplicaSet",
    "StatefulSet",
];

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
    /// In this and the next two, `*` stands for anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<NamePattern>")]
    pub namespace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<NamePattern>")]
    pub name: Option<String>,
    /// The image of any of its containers. The registry, the folders and the tag may be left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Image>")]
    pub image: Option<String>,
    /// The kind of its owner, or Deployment or CronJob for its owner's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Kind>")]
    pub owner: Option<String>,
    #[serde(skip_serializing_if = "Selector::is_empty")]
    pub labels: Selector,
}

/// What a [`PodMatch`] looks at.
pub struct PodFacts<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    pub labels: &'a BTreeMap<String, String>,
    pub images: Vec<&'a str>,
    /// The kinds of its owners.
    pub owners: Vec<&'a str>,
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
    /// How long it runs before it exits by itself, or `forever`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_for: Option<RunTime>,
    /// The code of that exit.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 255))]
    pub exit_code: Option<i32>,
    /// Makes that exit a kill for lack of memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oom_killed: Option<bool>,
    /// Only its first so many runs end that way; later ones end as their command does.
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
    /// The cpu, memory and ephemeral-storage that it uses, and of each GPU that it holds, the
    /// percentage `gpu` and the `gpu-memory`.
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
        let is_slip = |kind: &&str| {
            self.owner.as_ref().is_some_and(|own| {
                own != kind
                    && !own.ends_with(kind)
                    && strsim::osa_distance(&own.to_lowercase(), &kind.to_lowercase()) <= 1
            })
        };
        if let Some((field, kind)) = pods.get("owner").zip(OWNERS.into_iter().find(is_slip)) {
            field.report_slip(format!("no pod has such an owner; did you mean {kind}?"));
        }
        if let Some(labels) = pods.get("labels")
            && matches!(&labels.tree().content, Content::Scalar(it) if it.text.trim().is_empty())
        {
            labels
                .report_slip("is empty, and would match every pod; leave it out if you mean that");
        }
    }

    pub fn matches(&self, pod: &PodFacts) -> bool {
        let has_image = |wanted: &str| pod.images.iter().any(|image| is_image(wanted, image));
        (self.namespace.iter()).all(|wanted| fits(wanted, pod.namespace))
            && self.name.iter().all(|wanted| fits(wanted, pod.name))
            && self.image.iter().all(|wanted| has_image(wanted))
            && self.owner.iter().all(|wanted| pod.has_owner(wanted))
            && self.labels.matches(pod.labels)
    }
}

impl PodFacts<'_> {
    /// Of its owner's owner a pod shows only the marks that their controllers leave in its labels.
    fn has_owner(&self, kind: &str) -> bool {
        let ends_in_minutes = |job: &String| {
            let suffix = job.rsplit('-').next().unwrap_or_default();
            suffix.len() == 8 && suffix.parse::<u32>().is_ok()
        };
        match kind {
            _ if self.owners.contains(&kind) => true,
            "Deployment" => {
                self.has_owner("ReplicaSet") && self.labels.contains_key("pod-template-hash")
            }
            "CronJob" => {
                self.has_owner("Job") && self.labels.get("job-name").is_some_and(ends_in_minutes)
            }
            _ => false,
        }
    }
}

/// Whether `text` is `pattern`, with anything for each `*`.
fn fits(pattern: &str, text: &str) -> bool {
    let Some(((first, _), (others, last))) = pattern.split_once('*').zip(pattern.rsplit_once('*'))
    else {
        return pattern == text;
    };
    let middle = text
        .strip_prefix(first)
        .and_then(|it| it.strip_suffix(last));
    let mut parts = others.split('*').skip(1);
    middle.is_some_and(|it| {
        parts
            .try_fold(it, |rest, part| Some(rest.split_once(part)?.1))
            .is_some()
    })
}

fn is_image(wanted: &str, image: &str) -> bool {
    let starts = image
        .match_indices('/')
        .map(|(index, _)| index + 1)
        .chain([0]);
    let name = image.rfind('/').unwrap_or(0);
    let ends = image
        .match_indices([':', '@'])
        .map(|it| it.0)
        .filter(|end| *end > name);
    let ends: Vec<usize> = ends.take(2).chain([image.len()]).collect();
    starts
        .take(16)
        .any(|start| ends.iter().any(|&end| fits(wanted, &image[start..end])))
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
