//! What the steps of a case act on, and what they share.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use kube::api::ListParams;
use parking_lot::Mutex;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::api::{Api, Kind, REQUEST_TIMEOUT};
use super::isolation::Isolation;
use super::observed::Observed;
use super::query::Query;
use super::seen::Seen;
use super::transcript::Transcript;
use crate::fleet::{self, Refusal, RefusalKind, Running};
use crate::process::Secret;
use crate::scenario::file::{Step, Target};
use crate::scenario::outcome::{Cause, Failure};

pub struct Stage<'r> {
    pub fleet: &'r Running,
    pub steps: &'r [Step],
    pub api: Api,
    pub isolation: Isolation,
    /// For the logs of commands.
    pub scratch: &'r Path,
    /// Leads to the case's namespace.
    pub kubeconfig: PathBuf,
    /// The copy of a user's kubeconfig holds credentials, so it goes even from a folder that is kept.
    pub credentials: Mutex<Option<Secret>>,
    pub seen: Mutex<Seen>,
    /// The ID of each named `fault`.
    pub faults: Mutex<BTreeMap<String, u64>>,
    /// The step and the ID of each of the steps' faults that is not over.
    pub live_faults: Mutex<Vec<(usize, u64)>>,
    /// By its step, the means to call off each fault whose `when` has not passed.
    pub armed: Mutex<BTreeMap<usize, CancellationToken>>,
    /// See [`super::Probe`].
    pub optional: BTreeSet<usize>,
    pub observed: Mutex<Observed>,
    /// The log of each named `start`.
    pub logs: Mutex<BTreeMap<String, PathBuf>>,
    /// The paths of what it has made on a shared cluster, the oldest first.
    pub created: Mutex<Vec<String>>,
    pub transcript: Transcript,
    pub notes: Mutex<Vec<String>>,
    pub suspects: Mutex<Option<Suspects>>,
}

/// The objects that a failed check was about.
#[derive(Clone)]
pub struct Suspects {
    pub kind: String,
    /// Empty for a kind that has none.
    pub namespace: String,
    pub names: BTreeSet<String>,
}

impl<'r> Stage<'r> {
    pub fn new(
        fleet: &'r Running,
        steps: &'r [Step],
        isolation: Isolation,
        scratch: &'r Path,
    ) -> Self {
        let own = fleet.kubeconfig().filter(|_| !isolation.is_shared());
        Self {
            fleet,
            steps,
            live_faults: Mutex::default(),
            armed: Mutex::default(),
            optional: BTreeSet::new(),
            observed: Mutex::default(),
            api: Api::new(fleet.client()),
            kubeconfig: own.map_or_else(|| scratch.join("kubeconfig"), Path::to_owned),
            credentials: Mutex::default(),
            isolation,
            scratch,
            seen: Mutex::default(),
            faults: Mutex::default(),
            logs: Mutex::default(),
            created: Mutex::default(),
            transcript: Transcript::new(fleet.history().clone()),
            notes: Mutex::default(),
            suspects: Mutex::default(),
        }
    }

    pub async fn query(&self, target: &Target) -> Result<Query, Failure> {
        let kind = self.api.kind(&target.kind).await?;
        self.follow(&kind, None).await;
        Ok(self.query_of(kind, target))
    }

    /// Has the history follow a kind from now on. Of a kind without namespaces on a shared cluster,
    /// it takes only the object that the case has `made`.
    pub async fn follow(&self, kind: &Kind, made: Option<&str>) {
        let is_whole = kind.namespaced || !self.isolation.is_shared();
        let name = made.filter(|_| !is_whole).map(str::to_owned);
        let followers = self
            .fleet
            .followers()
            .filter(|_| !kind.is_built_in() && is_whole || name.is_some());
        if let Some(listed) = followers.and_then(|it| it.follow(kind.resource.clone(), name)) {
            let _ = tokio::time::timeout(REQUEST_TIMEOUT, listed).await;
        }
    }

    /// The same where the kind is known.
    pub fn query_of(&self, kind: Kind, target: &Target) -> Query {
        let namespace = self.isolation.namespace_for(target.namespace.as_deref());
        let name = target
            .name
            .as_deref()
            .map(|name| self.object_name(&kind, namespace, name));
        let fields = match &name {
            Some(name) => format!("metadata.name={name}"),
            None => self
                .isolation
                .selector(target.fields.as_deref().unwrap_or_default()),
        };
        Query {
            labels: self.isolation.selector(&target.selector.to_string()),
            namespace: if kind.namespaced { namespace } else { "" }.to_owned(),
            kind,
            name,
            fields,
        }
    }

    /// The real name of an object.
    pub fn object_name(&self, kind: &Kind, namespace: &str, name: &str) -> String {
        match kind.resource.kind.as_str() {
            "Namespace" => self.isolation.namespace_for(Some(name)).to_owned(),
            kind if Isolation::is_named_after_nodes(kind, namespace) => self.isolation.name(name),
            _ => name.to_owned(),
        }
    }

    /// The objects that a query chooses now.
    pub async fn list(&self, query: &Query) -> Result<Vec<Value>, Failure> {
        let params = ListParams::default()
            .labels(&query.labels)
            .fields(&query.fields);
        let request = kube::core::Request::new(query.kind.path(&query.namespace)).list(&params);
        let mut list: Value = self.api.request(request).await?;
        let mut items = list
            .get_mut("items")
            .and_then(Value::as_array_mut)
            .map(std::mem::take)
            .unwrap_or_default();
        items.retain(|object| self.isolation.admits(&query.kind.resource.kind, object));
        items
            .iter()
            .for_each(|object| self.seen.lock().saw(&query.kind, object));
        Ok(items)
    }

    pub fn note(&self, note: String) {
        self.notes.lock().push(note);
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        let cause = match refusal.kind {
            RefusalKind::NotFound | RefusalKind::Unfit => Cause::File,
            RefusalKind::Conflict => Cause::Step,
            RefusalKind::Unavailable => Cause::Environment,
        };
        cause.because(refusal)
    }
}

impl From<fleet::Error> for Failure {
    fn from(error: fleet::Error) -> Self {
        match error {
            fleet::Error::Input(message) => Cause::File.because(message),
            fleet::Error::Environment(message) => Cause::Environment.because(message),
        }
    }
}
