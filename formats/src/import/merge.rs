//! Puts like nodes into one pool.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::objects::Imported;
use crate::{Device, PluginSource, Pool};

/// Nodes that differ in one of these are not alike. The first that a pool has names it.
const KIND_LABELS: [&str; 7] = [
    "eks.amazonaws.com/nodegroup",
    "cloud.google.com/gke-nodepool",
    "kubernetes.azure.com/agentpool",
    "karpenter.sh/nodepool",
    "node.kubernetes.io/instance-type",
    "nvidia.com/gpu.product",
    "nvidia.com/mig.config",
];

/// An annotation that Kubernetes or fauxlet writes, or that has an address in it.
static OWN_ANNOTATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^[^=]*(kubernetes\.io|k8s\.io|fauxlet\.dev)/|\d+\.\d+\.\d+\.\d+|(:[0-9a-f]{1,4}){2}",
    )
    .expect("a pattern")
});

/// The nodes must be in the order that they are to have in their pools.
pub fn pools(nodes: impl Iterator<Item = Imported>) -> Vec<Imported> {
    let mut kinds = BTreeMap::<_, Vec<usize>>::new();
    let mut pools: Vec<Imported> = Vec::new();
    for mut node in nodes {
        node.pool
            .annotations
            .retain(|key, value| !OWN_ANNOTATION.is_match(&format!("{key}={value}")));
        let alike = kinds.entry(kind(&node.pool)).or_default();
        match alike
            .iter()
            .find(|it| has_like_amounts(&pools[**it].pool, &node.pool))
        {
            Some(place) => pools[*place].take_in(node),
            None => {
                alike.push(pools.len());
                pools.push(node);
            }
        }
    }
    let mut names = BTreeSet::new();
    for Imported { pool, .. } in &mut pools {
        pool.labels.values_mut().for_each(shorten);
        devices(pool)
            .flat_map(|it| it.attributes.values_mut())
            .for_each(shorten);
        let first = name(pool);
        let mut others = (2..).map(|number| format!("{first}-v{number}"));
        pool.name = first.clone();
        while !names.insert(pool.name.clone()) {
            pool.name = others.next().unwrap_or_default();
        }
    }
    pools
}

fn devices(pool: &mut Pool) -> impl Iterator<Item = &mut Device> {
    pool.dra_drivers
        .iter_mut()
        .flat_map(|driver| match &mut driver.source {
            PluginSource::BuiltIn(it) => it.devices.iter_mut(),
            PluginSource::Command(_) => [].iter_mut(),
        })
}

/// All that like nodes have in common, but for their amounts.
fn kind(pool: &Pool) -> String {
    let mut pool = pool.clone();
    let others = pool
        .labels
        .iter_mut()
        .filter(|(key, _)| !KIND_LABELS.contains(&key.as_str()));
    others.for_each(|(_, values)| values.clear());
    let attributes = devices(&mut pool).flat_map(|it| &mut it.attributes);
    attributes
        .filter(|(name, _)| !["productName", "model", "profile", "type"].contains(&name.as_str()))
        .for_each(|(_, values)| values.clear());
    pool.capacity
        .values_mut()
        .for_each(|it| *it = Default::default());
    (pool.reserved, pool.annotations) = Default::default();
    json!(pool).to_string()
}

/// Like machines differ by a little memory and disk.
fn has_like_amounts(a: &Pool, b: &Pool) -> bool {
    [(&a.capacity, &b.capacity), (&a.reserved, &b.reserved)]
        .iter()
        .all(|(a, b)| {
            a.keys().eq(b.keys())
                && a.iter().zip(b.values()).all(|((name, a), b)| {
                    a == b
                        || ["memory", "ephemeral-storage"].contains(&name.as_str())
                            && a.units().abs_diff(b.units()) < a.units().unsigned_abs() / 200
                })
        })
}

impl Imported {
    fn take_in(
        &mut self,
        Self {
            pool: mut node,
            notes,
            ..
        }: Self,
    ) {
        let pool = &mut self.pool;
        pool.count += 1;
        self.notes.extend(notes);
        if pool.capacity != node.capacity || pool.reserved != node.reserved {
            self.notes.insert(
                "Nodes whose memory or disk differs by under 0.5% have that of their pool's first."
                    .into(),
            );
        }
        pool.annotations
            .retain(|key, value| node.annotations.get(key) == Some(value));
        for (all, own) in pool.labels.values_mut().zip(node.labels.values_mut()) {
            all.append(own);
        }
        for (all, own) in devices(pool).zip(devices(&mut node)) {
            let both = all.attributes.values_mut().zip(own.attributes.values_mut());
            both.for_each(|(all, own)| all.append(own));
        }
    }
}

/// Cuts a list down to what, dealt out in turn, gives the same.
fn shorten<T: PartialEq>(values: &mut Vec<T>) {
    let period = (1..values.len()).find(|it| values[*it..] == values[..values.len() - it]);
    values.truncate(period.unwrap_or(values.len()));
}

fn name(pool: &Pool) -> String {
    let labels = KIND_LABELS
        .iter()
        .filter_map(|key| pool.labels.get(*key)?.first());
    let names = [&pool.name]
        .into_iter()
        .chain(labels)
        .map(|it| it.to_lowercase().replace('_', "-"));
    names
        .into_iter()
        .find(|it| it.len() <= 50 && crate::names::pool_name(it).is_ok())
        .unwrap_or("node".into())
}
