//! Faults on a client of the API server, which a gate between the two carries out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::limits::MAX_TEXT_BYTES;
use crate::schema::matching;
use crate::{DurationRange, shapes};

/// The common fields that a kind with no nodes does not take, for its `x-without`.
pub(super) const NO_NODES: [&str; 7] = [
    "nodes", "pool", "selector", "count", "percent", "by", "stagger",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[derive(JsonSchema, IntoStaticStr)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ProgramFault {
    /// Kills a program and starts it again, at once or just after one of its writes.
    #[schemars(extend("x-without" = NO_NODES))]
    ProgramKill(Writes),
    /// Fails a program's writes.
    #[schemars(extend("x-without" = NO_NODES))]
    #[serde(rename_all = "camelCase")]
    WriteError {
        #[serde(flatten)]
        writes: Writes,
        /// So many fail. Default: all.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schemars(range(min = 1), extend("examples" = [1, 3]))]
        times: Option<u32>,
        /// The write is made, and only its answer is lost.
        #[serde(default)]
        takes_effect: bool,
    },
    /// Holds back the changes that a program watches.
    #[schemars(extend("x-without" = NO_NODES))]
    WatchLag {
        #[serde(flatten)]
        requests: Requests,
        /// How long each is held. Default: until the fault ends.
        #[serde(skip_serializing_if = "Option::is_none")]
        delay: Option<DurationRange>,
    },
    /// Ends a program's watches. Once the fault ends it must list again, and has missed what came between.
    #[schemars(extend("x-without" = NO_NODES))]
    WatchBreak(Requests),
}

/// Chooses a program, and some of its requests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Requests {
    /// The name of a `start` step, `scheduler` or `controllerManager`. Default: the first that has a gate.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MAX_TEXT_BYTES))]
    pub program: Option<String>,
    /// Only requests for these, as `pods` or `pods/status`. Default: all but leases, events and reviews.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Plural>")]
    pub objects: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Writes {
    #[serde(flatten)]
    pub requests: Requests,
    /// Only writes of this sort.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verb: Option<WriteVerb>,
    /// Which of the chosen writes it waits for, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1), extend("examples" = [1, 2, 3, 5, 8]))]
    pub write: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WriteVerb {
    Create,
    Update,
    Patch,
    Delete,
}

shapes! {
    struct Plural: matching("[a-z][-a-z0-9]{0,62}(/[a-z]{1,63})?"), |field| field.name(|text| {
        let is_word = |word: &str| crate::names::dns_label(word).is_ok();
        let fits = text.splitn(2, '/').all(is_word);
        fits.then_some(()).ok_or("write a kind's plural in lower case, as pods or pods/status".to_owned())
    });
}

impl ProgramFault {
    pub fn requests(&self) -> &Requests {
        match self {
            Self::ProgramKill(writes) | Self::WriteError { writes, .. } => &writes.requests,
            Self::WatchLag { requests, .. } | Self::WatchBreak(requests) => requests,
        }
    }
}

impl Writes {
    /// Whether it says anything of writes, so that a kill waits for one.
    pub fn are_awaited(&self) -> bool {
        self.write.is_some() || self.verb.is_some() || self.requests.objects.is_some()
    }
}
