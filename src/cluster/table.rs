//! The known objects of one kind, by node.
//!
//! Objects arrive by a watch, in the order of their resource versions, and ahead of it as the
//! answers to writes. The table takes both, and never goes back or brings back a deleted object.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use fauxlet_model::api::{Meta, Uid};

pub trait Row {
    fn meta(&self) -> &Meta;
    fn node_name(&self) -> &str;
    /// What is unique among the objects of one node.
    fn key(&self) -> Arc<str> {
        self.meta().name.as_str().into()
    }
}

#[derive(Debug, PartialEq)]
pub enum Change<T> {
    Added(Arc<T>),
    Modified { old: Arc<T>, new: Arc<T> },
    Gone(Arc<T>),
}

impl<T> Change<T> {
    pub fn object(&self) -> &Arc<T> {
        match self {
            Self::Added(object) | Self::Modified { new: object, .. } | Self::Gone(object) => object,
        }
    }

    /// The object, unless it is gone.
    pub fn current(&self) -> Option<Arc<T>> {
        (!matches!(self, Self::Gone(_))).then(|| self.object().clone())
    }
}

#[derive(Default)]
pub struct Table<T> {
    by_node: BTreeMap<String, BTreeMap<Arc<str>, Arc<T>>>,
    /// The resource version that the watch has reached. Unset until the first list ends.
    reached: Option<u64>,
    /// The versions that answers brought, and that the watch has still to reach.
    ahead: BTreeSet<u64>,
    /// Objects that we deleted, with their last version, until the watch says so too.
    buried: HashMap<Uid, u64>,
}

impl<T: Row> Table<T> {
    pub fn is_synced(&self) -> bool {
        self.reached.is_some()
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<T>> {
        self.by_node.values().flat_map(BTreeMap::values)
    }

    pub fn of_node(&self, node: &str) -> impl Iterator<Item = &Arc<T>> {
        self.by_node
            .get(node)
            .into_iter()
            .flat_map(BTreeMap::values)
    }

    pub fn get(&self, node: &str, key: &str) -> Option<&Arc<T>> {
        self.by_node.get(node)?.get(key)
    }

    /// The known version of the same object.
    pub fn known(&self, object: &T) -> Option<&Arc<T>> {
        let known = self.get(object.node_name(), &object.key())?;
        (known.meta().uid == object.meta().uid).then_some(known)
    }

    /// Takes an object from a watch.
    pub fn watched(&mut self, object: Arc<T>) -> Option<Change<T>> {
        self.reach(object.meta().resource_version);
        self.put(object)
    }

    /// Takes a change from a watch by its version alone, if an answer has brought that already.
    pub fn watched_known(&mut self, version: u64) -> bool {
        let is_known = self.ahead.contains(&version);
        if is_known {
            self.reach(version);
        }
        is_known
    }

    /// Takes a deletion from a watch.
    pub fn watched_deletion(&mut self, object: &T) -> Option<Change<T>> {
        self.reach(object.meta().resource_version);
        self.buried.remove(&object.meta().uid);
        self.remove(object)
    }

    /// Takes the answer to a request.
    pub fn answered(&mut self, object: Arc<T>) -> Option<Change<T>> {
        // What the watch has passed is known, or else has been deleted since.
        self.is_ahead(&object).then(|| {
            self.ahead.insert(object.meta().resource_version);
            self.put(object)
        })?
    }

    /// Takes note that we deleted an object.
    pub fn bury(&mut self, object: &T) -> Option<Change<T>> {
        let change = self.remove(object);
        if change.is_some() || self.is_ahead(object) {
            let meta = object.meta();
            self.buried.insert(meta.uid.clone(), meta.resource_version);
        }
        change
    }

    /// Takes an object from a list of this resource version.
    pub fn listed(&mut self, object: Arc<T>, version: u64) -> Option<Change<T>> {
        if self.went_back(version) {
            self.buried.clear();
            return Some(self.replace(object));
        }
        self.put(object)
    }

    /// Ends a list: what it lacked is gone, unless it is newer than the list.
    pub fn end_list(&mut self, listed: &HashSet<Uid>, version: u64) -> Vec<Change<T>> {
        let went_back = self.went_back(version);
        let exists = |uid: &Uid, own: u64| listed.contains(uid) || (own > version && !went_back);
        self.buried.retain(|uid, own| exists(uid, *own));
        self.reached = Some(version);
        self.ahead.clear();
        let is_gone = |row: &&Arc<T>| !exists(&row.meta().uid, row.meta().resource_version);
        let gone: Vec<_> = self.all().filter(is_gone).cloned().collect();
        gone.iter().filter_map(|row| self.remove(row)).collect()
    }

    /// Whether the server's storage was restored or wiped, so that known versions mean nothing.
    fn went_back(&self, list_version: u64) -> bool {
        self.reached.is_some_and(|reached| list_version < reached)
    }

    fn is_ahead(&self, object: &T) -> bool {
        let version = object.meta().resource_version;
        self.reached.is_some_and(|reached| version > reached)
    }

    fn reach(&mut self, version: u64) {
        self.reached = self.reached.map(|reached| reached.max(version));
        while self.ahead.first().is_some_and(|first| *first <= version) {
            self.ahead.pop_first();
        }
    }

    fn put(&mut self, object: Arc<T>) -> Option<Change<T>> {
        let version = object.meta().resource_version;
        let holder = self.get(object.node_name(), &object.key());
        let outdated =
            version != 0 && holder.is_some_and(|it| it.meta().resource_version >= version);
        let news = !outdated && !self.buried.contains_key(&object.meta().uid);
        news.then(|| self.replace(object))
    }

    fn replace(&mut self, new: Arc<T>) -> Change<T> {
        let rows = self.by_node.entry(new.node_name().to_owned()).or_default();
        match rows.insert(new.key(), new.clone()) {
            Some(old) => Change::Modified { old, new },
            None => Change::Added(new),
        }
    }

    fn remove(&mut self, object: &T) -> Option<Change<T>> {
        self.known(object)?;
        let rows = self.by_node.get_mut(object.node_name())?;
        let removed = rows.remove(&object.key());
        if rows.is_empty() {
            self.by_node.remove(object.node_name());
        }
        removed.map(Change::Gone)
    }
}
