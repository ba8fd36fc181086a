//! The records of a history. Each is one line of JSON, as `[1767139200000,{"tick":{}}]`.

use std::collections::BTreeMap;

use fauxlet_formats::Component;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The version of these types.
pub const FORMAT: u32 = 1;

/// Milliseconds since 1970.
pub type Time = i64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record(pub Time, pub What);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum What {
    /// A start of fauxlet, after which every object is listed again.
    Start(Start),
    /// Once a second, so that a quiet time can be told from the end, and from a machine that stood still.
    Tick {},
    /// From here to the next cut, only what still held at that cut is kept.
    Summary {},
    Cut {},
    /// Records were lost, so nothing can be judged until the next start.
    Gap {},
    /// The objects of a kind come next, and any that is not among them has gone.
    Listing {
        kind: String,
    },
    Listed(Version),
    /// That list is complete, and every change follows.
    Synced {
        kind: String,
    },
    Put(Version),
    Gone(Version),
    /// One that a node posts. Those of others are objects.
    Event(Event),
    /// As the API gives an entry.
    Journal(Value),
    Fault(Fault),
    /// How far a fault has come on one target, as the API gives it.
    Turn {
        fault: u64,
        progress: Value,
    },
    Component {
        name: Component,
        up: bool,
    },
    Machine(Machine),
    Run(Run),
    Call(Call),
    Step(Step),
    /// A line that the program of a step has printed.
    Output {
        step: usize,
        line: String,
    },
    Verdict(Verdict),
    /// A clean stop.
    End {},
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Start {
    pub fleet: String,
    pub kubernetes: String,
    /// Whether the control plane is fauxlet's own, so that the history has all of the cluster.
    pub is_whole: bool,
    pub is_resumed: bool,
    /// Whether the scheduler's program or configuration is the user's.
    pub has_own_scheduler: bool,
    /// Those of the controller manager's flags that rules depend on.
    pub controller_flags: BTreeMap<String, String>,
}

/// One version of an object.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Version {
    /// With its group, unless it is one of Kubernetes' own.
    pub kind: String,
    pub object: Value,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Event {
    pub node: String,
    /// As `namespace/name`.
    pub pod: Option<String>,
    pub is_warning: bool,
    pub reason: String,
    pub message: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Fault {
    pub id: u64,
    pub request: Value,
    pub seed: Option<u64>,
    pub targets: Vec<String>,
}

/// What is true of a node, whatever its Node says.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Machine {
    pub node: String,
    pub is_on: bool,
    /// Whether a kubelet runs that can reach the API server.
    pub is_heard: bool,
    pub has_faults: bool,
}

/// The start or the end of a container.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Run {
    pub node: String,
    /// As `namespace/name`.
    pub pod: String,
    pub uid: String,
    pub container: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// Each as `RESOURCE/ID` or `DRIVER/POOL/NAME`, with the name of its claim if it has one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub devices: Vec<(String, Option<String>)>,
}

/// A call between a node and a plugin that has ended.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    pub node: String,
    pub rpc: String,
    pub plugin: Option<String>,
    /// The devices, the claims as `namespace/name`, or the volume that it was about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub about: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub millis: u64,
}

/// The beginning or the end of a step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Step {
    pub index: usize,
    pub title: String,
    pub verb: String,
    pub is_done: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Verdict {
    pub title: String,
    /// `passed`, `failed` or `skipped`.
    pub outcome: String,
    pub message: String,
}

impl What {
    /// What it tells the state of, and whether that is over. Of the records with one subject, the
    /// last is enough to go on from.
    pub fn subject(&self) -> Option<(String, bool)> {
        let uid = |it: &Version| it.object["metadata"]["uid"].to_string();
        Some(match self {
            Self::Listed(it) | Self::Put(it) if it.kind != "Event" => (uid(it), false),
            Self::Gone(it) => (uid(it), true),
            Self::Start(_) => ("start".into(), false),
            Self::Gap {} => ("gap".into(), false),
            Self::Listing { kind } => (format!("listing {kind}"), false),
            Self::Synced { kind } => (format!("synced {kind}"), false),
            Self::Fault(it) => (format!("fault {}", it.id), false),
            Self::Turn { fault, progress } => (
                format!("fault {fault} {} {}", progress["target"], progress["state"]),
                false,
            ),
            Self::Component { name, .. } => (name.name().into(), false),
            Self::Machine(it) => (format!("machine {}", it.node), false),
            Self::Run(it) => (
                format!("{}/{}", it.uid, it.container),
                it.exit_code.is_some(),
            ),
            _ => return None,
        })
    }
}
