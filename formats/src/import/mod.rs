//! The pools that match real nodes, from what kubectl prints of them and of their ResourceSlices.

mod drivers;
mod merge;
mod objects;

use std::collections::BTreeMap;
use std::io::{self, Read};

use crate::{Field, Problems, Tree, quoted, suggestion};
pub use objects::Imported;
use objects::Slice;

const NO_NODE: &str = "there is no Node in the input";

/// The Nodes and ResourceSlices in some documents.
#[derive(Default)]
pub struct Dump {
    nodes: BTreeMap<String, Imported>,
    slices: BTreeMap<String, Slice>,
}

impl Dump {
    /// Takes in objects and lists of them. Other kinds are passed over.
    pub fn read(&mut self, source: io::Result<impl Read>) -> Result<(), Problems> {
        Tree::read_items(source, |tree, list| {
            tree.decode(|field| self.add_object(field, list.and_then(|it| it.strip_suffix("List"))))
        })
    }

    /// The API server leaves the kind out of the items of a `NodeList`.
    fn add_object(&mut self, field: &Field, implied: Option<&str>) -> Option<()> {
        let object = field.open_object()?;
        let kind = match implied.filter(|_| !object.has("kind")) {
            Some(kind) => kind,
            None => object.require("kind")?.text()?,
        };
        let name = || object.require("metadata")?.open_object()?.required("name");
        match (kind, kind.strip_suffix("List")) {
            ("Node", _) => _ = self.nodes.insert(name()?, objects::node(field)?),
            ("ResourceSlice", _) => _ = self.slices.insert(name()?, objects::slice(field)?),
            (_, Some(kind)) => {
                object.with("items", |items| {
                    items.list(|item| self.add_object(item, Some(kind)))
                });
            }
            _ => {}
        }
        Some(())
    }

    /// The pool of the node with this name, or else of the only one.
    pub fn pool_of(&self, node: Option<&str>) -> Result<Imported, String> {
        let known: Vec<_> = self.nodes.keys().map(String::as_str).collect();
        let name = match (node, &known[..]) {
            (_, []) => return Err(NO_NODE.to_owned()),
            (Some(name), _) | (None, &[name]) => name,
            (None, [first, ..]) => {
                let count = known.len();
                return Err(format!(
                    "there are {count} Nodes; choose one, as with --node {first}, or take --all"
                ));
            }
        };
        let unknown = || {
            format!(
                "there is no Node {}; {}",
                quoted(name),
                suggestion(name, &known)
            )
        };
        let mut imported = self.nodes.get(name).ok_or_else(unknown)?.clone();
        drivers::add(
            &mut imported,
            self.slices_by_node()
                .get(&Some(name))
                .map_or(&[], Vec::as_slice),
        );
        imported.pool.annotations.clear();
        Ok(imported)
    }

    /// A pool for each kind of node.
    pub fn pools(&self) -> Result<Vec<Imported>, String> {
        let (slices, mut nodes) = (self.slices_by_node(), Vec::from_iter(&self.nodes));
        nodes.sort_by_cached_key(|(name, _)| drivers::in_natural_order(name));
        let mut pools = merge::pools(nodes.into_iter().map(|(name, node)| {
            let mut node = node.clone();
            drivers::add(
                &mut node,
                slices.get(&Some(name)).map_or(&[], Vec::as_slice),
            );
            node
        }));
        let notes = &mut pools.first_mut().ok_or(NO_NODE)?.notes;
        let unbound = slices.get(&None).into_iter().flatten();
        notes.extend(unbound.map(|it| {
            format!(
                "Left out the devices of {} that belong to no one node.",
                it.driver
            )
        }));
        Ok(pools)
    }

    fn slices_by_node(&self) -> BTreeMap<Option<&str>, Vec<&Slice>> {
        let mut by_node = BTreeMap::<_, Vec<_>>::new();
        for slice in self.slices.values() {
            by_node
                .entry(slice.node.as_deref())
                .or_default()
                .push(slice);
        }
        by_node
    }
}
