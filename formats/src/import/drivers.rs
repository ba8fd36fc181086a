//! The built-in drivers that publish a node's ResourceSlices.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::objects::{Imported, Slice};
use crate::{Attribute, DraDriver, Plugin};

static UUID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}").expect("a pattern")
});

/// Like the scheduler, it counts only the newest generation of each pool of devices.
pub fn add(node: &mut Imported, slices: &[&Slice]) {
    let mut newest = BTreeMap::new();
    for slice in slices {
        let known = newest
            .entry((&slice.driver, &slice.pool))
            .or_insert(i64::MIN);
        *known = slice.generation.max(*known);
    }
    let mut drivers = BTreeMap::<_, DraDriver>::new();
    for slice in slices
        .iter()
        .filter(|it| newest[&(&it.driver, &it.pool)] == it.generation)
    {
        let driver = drivers.entry(&slice.driver).or_default();
        driver.devices.extend(slice.devices.iter().cloned());
        driver.shared_counters.extend(slice.counters.clone());
        let note = |name| {
            format!(
                "Left out the attribute {name} of {}, whose type a built-in driver lacks.",
                slice.driver
            )
        };
        node.notes.extend(slice.left_out.iter().map(note));
    }
    let mut uuids = BTreeMap::new();
    for (name, mut driver) in drivers {
        // Real drivers list them in any order.
        driver
            .devices
            .sort_by_cached_key(|it| in_natural_order(&it.name));
        for text in driver.devices.iter_mut().flat_map(|it| it.texts_mut()) {
            let numbered = UUID.replace_all(text, |found: &Captures| {
                let next = uuids.len();
                format!(
                    "{{uuid:{}}}",
                    uuids.entry(found[0].to_owned()).or_insert(next)
                )
            });
            *text = numbered.into_owned();
        }
        (driver.name, driver.count) = (name.clone(), driver.devices.len() as u32);
        node.pool
            .dra_drivers
            .push(Plugin::built_in(as_alike(&driver).unwrap_or(driver)));
    }
}

/// A key by which `gpu-2` comes before `gpu-10`.
pub fn in_natural_order(name: &str) -> Vec<(usize, String)> {
    let key = |word: &str| {
        (
            word.parse::<u64>().map_or(usize::MAX, |_| word.len()),
            word.to_owned(),
        )
    };
    name.split('-').map(key).collect()
}

/// The driver with no `devices`, if that publishes the same.
fn as_alike(driver: &DraDriver) -> Option<DraDriver> {
    let first = driver.devices.first()?;
    let shared = first
        .attributes
        .iter()
        .filter(|(name, _)| !["index", "uuid"].contains(&name.as_str()));
    let alike = DraDriver {
        attributes: shared
            .filter_map(|(name, it)| Some((name.clone(), it.first()?.clone())))
            .collect(),
        capacity: first
            .capacity
            .iter()
            .map(|(name, it)| (name.clone(), it.value))
            .collect(),
        devices: Vec::new(),
        ..driver.clone()
    };
    let is_same = alike
        .each_device()
        .into_iter()
        .zip(&driver.devices)
        .all(|(made, real)| {
            let uuid = real.text("uuid").filter(|it| it.starts_with("GPU-{uuid:"));
            uuid.is_some_and(|it| made.with("uuid", Attribute::from(it)) == *real)
        });
    is_same.then_some(alike)
}
