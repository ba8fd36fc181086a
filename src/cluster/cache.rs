//! What the watches know, and who is told when it changes.
//!
//! Listeners are told under the cache's lock, so each sees a snapshot and then every later change.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use fauxlet_model::api::{ApiError, Meta, Node, Phase, Pod, Text, Uid};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::call::{self, NODES, PODS, Resource, SLICES};
use super::follow::{NodeFollower, Unseen};
use super::gate::Port;
use super::inbox::News;
use super::slice::Slice;
use super::table::{Change, Row, Table};

#[derive(Default)]
pub struct Cache(Mutex<State>);

#[derive(Default)]
pub struct State {
    nodes: Table<Node>,
    pods: Table<Pod>,
    /// The same by namespace and name, from the first time that one is asked for so.
    named: Option<HashMap<(Text, Text), Arc<Pod>>>,
    slices: Table<Slice>,
    ports: HashMap<String, Vec<Weak<Port>>>,
    followers: Vec<Weak<Unseen>>,
}

/// A kind that is watched.
pub trait Kind: Row + Default + DeserializeOwned + Send + Sync + 'static {
    const RESOURCE: Resource;
    const NAME: &str;
    /// The field selector of those that are cached, if not all are.
    const CACHED: Option<&str> = None;

    fn is_cached(&self) -> bool {
        Self::CACHED.is_none() || !self.node_name().is_empty()
    }
    fn table(state: &mut State) -> &mut Table<Self>;
    fn announce(state: &mut State, change: Change<Self>);
    /// Stands in for an object that cannot be read in full.
    fn from_outline(outline: Outline, problem: String) -> Self;

    fn read(body: &[u8]) -> Result<Self, ApiError> {
        call::parse(body).or_else(|error| Ok(Self::from_outline(call::parse(body)?, error.message)))
    }
}

/// The little of an object that is needed to route it.
#[derive(Deserialize)]
pub struct Outline {
    metadata: Meta,
    #[serde(default)]
    spec: serde_json::Value,
    #[serde(default)]
    status: serde_json::Value,
}

impl Outline {
    fn node_name(&self) -> String {
        self.spec["nodeName"].as_str().unwrap_or_default().into()
    }
}

impl Cache {
    pub fn all<T: Kind>(&self) -> Vec<Arc<T>> {
        T::table(&mut self.0.lock()).all().cloned().collect()
    }

    pub fn pod(&self, namespace: &str, name: &str) -> Option<Arc<Pod>> {
        let mut state = self.0.lock();
        let State { pods, named, .. } = &mut *state;
        let named =
            named.get_or_insert_with(|| pods.all().map(|it| (name_of(it), it.clone())).collect());
        named.get(&(namespace.into(), name.into())).cloned()
    }

    /// A node's objects, or `None` if the kind is not watched.
    pub fn of_node<T: Kind>(&self, node: &str) -> Option<Vec<Arc<T>>> {
        let mut state = self.0.lock();
        let table = T::table(&mut state);
        let rows = table.of_node(node).cloned();
        table.is_synced().then(|| rows.collect())
    }

    pub fn node(&self, name: &str) -> Option<Arc<Node>> {
        self.0.lock().node(name)
    }

    /// Changes a table and tells those concerned.
    pub fn update<T: Kind, C>(&self, edit: impl FnOnce(&mut Table<T>) -> C)
    where
        C: IntoIterator<Item = Change<T>>,
    {
        let mut state = self.0.lock();
        let was_synced = state.is_synced();
        for change in edit(T::table(&mut state)) {
            T::announce(&mut state, change);
        }
        if !was_synced && state.is_synced() {
            let ports = state.ports.values().flatten().filter_map(Weak::upgrade);
            ports.for_each(|port| state.sync(&port));
        }
    }

    /// See [`Table::watched_known`].
    pub fn watched_known<T: Kind>(&self, version: u64) -> bool {
        T::table(&mut self.0.lock()).watched_known(version)
    }

    /// As [`Self::absorb`], but does not read a version of this pod that the watch has shown.
    pub fn absorb_pod(&self, node: &str, uid: &Uid, body: &[u8]) -> Result<Arc<Pod>, ApiError> {
        let shown = call::peek_version(body).and_then(|version| {
            let known = self.0.lock().pods.get(node, uid).cloned();
            known.filter(|pod| pod.metadata.resource_version == version)
        });
        shown.map_or_else(|| self.absorb(body), Ok)
    }

    /// Takes in the answer to a request, and returns the newest known version of that object.
    pub fn absorb<T: Kind>(&self, body: &[u8]) -> Result<Arc<T>, ApiError> {
        let mut object = Arc::new(T::read(body)?);
        self.update(|table| {
            let change = table.answered(object.clone());
            let version = object.meta().resource_version;
            let known = table.known(&object).filter(|_| version != 0);
            if let Some(known) = known.filter(|it| it.meta().resource_version >= version) {
                object = known.clone();
            }
            change
        });
        Ok(object)
    }

    /// Takes note that we deleted a node's object.
    pub fn bury<T: Kind>(&self, node: &str, uid: &str) {
        self.update(|table: &mut Table<T>| {
            let object = table.of_node(node).find(|it| &*it.meta().uid == uid);
            let object = object?.clone();
            table.bury(&object)
        });
    }

    pub fn follow_nodes(&self) -> NodeFollower {
        let mut state = self.0.lock();
        let unseen = Arc::<Unseen>::default();
        for node in state.nodes.all() {
            unseen.add(&node.metadata.name, Some(node.clone()));
        }
        state.followers.retain(|other| other.strong_count() > 0);
        state.followers.push(Arc::downgrade(&unseen));
        NodeFollower::new(unseen)
    }

    pub fn attach(&self, port: &Arc<Port>) {
        let ports = &mut self.0.lock().ports;
        // Dead ports make way before the map would grow.
        if ports.len() == ports.capacity() {
            ports.retain(|_, ports| ports.iter().any(|port| port.strong_count() > 0));
        }
        let namesakes = ports.entry(port.node.to_string()).or_default();
        namesakes.retain(|other| other.strong_count() > 0);
        namesakes.push(Arc::downgrade(port));
    }

    pub fn ports(&self, node: &str) -> Vec<Arc<Port>> {
        self.0.lock().ports(node).collect()
    }

    /// Changes a port while nothing else happens, and sends it a snapshot if `edit` says so.
    pub fn sync_if(&self, port: &Port, edit: impl FnOnce() -> bool) {
        let state = self.0.lock();
        if edit() {
            state.sync(port);
        }
    }

    /// Tells a port of its Node again, if that is no longer the one that it was just given.
    pub fn correct(&self, port: &Port, given: &Arc<Node>) {
        let state = self.0.lock();
        let node = state.node(&port.node);
        if !node.as_ref().is_some_and(|node| Arc::ptr_eq(node, given)) {
            port.tell(News::Node(node));
        }
    }
}

impl State {
    fn is_synced(&self) -> bool {
        self.nodes.is_synced() && self.pods.is_synced()
    }

    fn node(&self, name: &str) -> Option<Arc<Node>> {
        self.nodes.of_node(name).next().cloned()
    }

    fn ports(&self, node: &str) -> impl Iterator<Item = Arc<Port>> {
        let ports = self.ports.get(node).into_iter().flatten();
        ports.filter_map(Weak::upgrade)
    }

    fn sync(&self, port: &Port) {
        if self.is_synced() {
            port.tell(News::Synced {
                node: self.node(&port.node),
                pods: self.pods.of_node(&port.node).cloned().collect(),
            });
        }
    }
}

impl Row for Node {
    fn meta(&self) -> &Meta {
        &self.metadata
    }

    fn node_name(&self) -> &str {
        &self.metadata.name
    }
}

impl Kind for Node {
    const RESOURCE: Resource = NODES;
    const NAME: &str = "Node";

    fn table(state: &mut State) -> &mut Table<Self> {
        &mut state.nodes
    }

    fn announce(state: &mut State, change: Change<Self>) {
        let name = change.object().node_name();
        let same_node = matches!(&change, Change::Modified { old, new } if old.metadata.uid == new.metadata.uid);
        for port in state.ports(name) {
            port.tell(News::Node(change.current()));
            if !same_node {
                port.ring();
            }
        }
        for unseen in state.followers.iter().filter_map(Weak::upgrade) {
            unseen.add(name, change.current());
        }
    }

    fn from_outline(outline: Outline, problem: String) -> Self {
        tracing::warn!("node {}: {problem}", outline.metadata.name);
        Self {
            metadata: outline.metadata,
            ..Self::default()
        }
    }
}

fn name_of(pod: &Pod) -> (Text, Text) {
    (pod.metadata.namespace.clone(), pod.metadata.name.clone())
}

impl Row for Pod {
    fn meta(&self) -> &Meta {
        &self.metadata
    }

    fn node_name(&self) -> &str {
        &self.spec.node_name
    }

    fn key(&self) -> Arc<str> {
        self.metadata.uid.clone()
    }
}

impl Kind for Pod {
    const RESOURCE: Resource = PODS;
    const NAME: &str = "Pod";
    const CACHED: Option<&str> = Some("spec.nodeName!=");

    fn table(state: &mut State) -> &mut Table<Self> {
        &mut state.pods
    }

    fn announce(state: &mut State, change: Change<Self>) {
        if let Some(named) = &mut state.named {
            let (name, uid) = (name_of(change.object()), &change.object().metadata.uid);
            let is_named = named.get(&name).is_some_and(|it| it.metadata.uid == *uid);
            // A pod that has gone unseen may still be here, beside a later one of its name.
            if is_named || matches!(change, Change::Added(_)) {
                named.remove(&name);
                named.extend(change.current().map(|pod| (name, pod)));
            }
        }
        for port in state.ports(change.object().node_name()) {
            port.tell(match &change {
                Change::Added(pod) => News::PodAdded(pod.clone()),
                Change::Modified { new, .. } => News::PodChanged(new.clone()),
                Change::Gone(pod) => News::PodGone(pod.metadata.uid.clone()),
            });
        }
    }

    fn from_outline(outline: Outline, problem: String) -> Self {
        let mut pod = Self::default();
        pod.spec.node_name = outline.node_name().into();
        pod.status.phase = Phase::deserialize(&outline.status["phase"]).unwrap_or_default();
        pod.metadata = outline.metadata;
        pod.unreadable = Some(problem.into());
        pod
    }
}

impl Row for Slice {
    fn meta(&self) -> &Meta {
        &self.metadata
    }

    fn node_name(&self) -> &str {
        &self.node
    }
}

impl Kind for Slice {
    const RESOURCE: Resource = SLICES;
    const NAME: &str = "ResourceSlice";

    fn table(state: &mut State) -> &mut Table<Self> {
        &mut state.slices
    }

    fn announce(state: &mut State, change: Change<Self>) {
        let ports = state.ports(change.object().node_name());
        ports.for_each(|port| port.ring());
    }

    fn from_outline(outline: Outline, _problem: String) -> Self {
        Self {
            node: outline.node_name(),
            driver: outline.spec["driver"].as_str().unwrap_or_default().into(),
            metadata: outline.metadata,
            ..Self::default()
        }
    }
}
