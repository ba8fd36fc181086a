//! What device plugins and DRA drivers give a container, as lines of text.

use std::collections::{BTreeMap, BTreeSet};

use fauxlet_formats::{names_gpus, printable};

use super::pod::Managers;
use crate::api::{Container, Pod, Text};
use crate::config::Config;
use crate::world::World;

/// `cdi` has each CDI device's edits, by its name. A device that is not in it is only named.
pub(crate) fn describe(
    world: &World,
    managers: &Managers,
    pod: &Pod,
    container: &Container,
    cdi: &[(String, Vec<String>)],
) -> String {
    let (uid, mut lines, mut names) = (&pod.metadata.uid, Vec::new(), Vec::new());
    for grant in managers.devices.grants_of(uid, &container.name) {
        let (resource, given) = (&grant.resource, &grant.response);
        let ids = grant.devices.keys();
        lines.extend(ids.map(|id| format!("device {id} of {resource}")));
        for (kind, pairs) in [("env", &given.envs), ("annotation", &given.annotations)] {
            let first = lines.len();
            let pairs = pairs.iter();
            lines.extend(pairs.map(|(name, value)| format!("{kind} {name}={value}")));
            lines[first..].sort();
        }
        lines.extend(given.devices.iter().map(|node| {
            let (inside, outside) = (&node.container_path, &node.host_path);
            format!("device node {inside} from {outside} ({})", node.permissions)
        }));
        lines.extend(given.mounts.iter().map(|mount| {
            let (inside, outside) = (&mount.container_path, &mount.host_path);
            let mode = if mount.read_only { "ro" } else { "rw" };
            format!("mount {inside} from {outside} ({mode})")
        }));
    }
    for (used, entry) in managers.claims.used_by(world, pod, container) {
        for (driver, device) in entry.iter().flat_map(|entry| entry.devices(used.request)) {
            let (pool, name, claim) = (&device.pool_name, &device.device_name, used.claim);
            lines.push(format!("device {driver}/{pool}/{name} of claim {claim}"));
            names.extend(device.cdi_device_ids.iter().cloned());
        }
    }
    names.extend(managers.devices.cdi_names(world, uid, &container.name));
    for (index, name) in names.iter().enumerate() {
        if !names[..index].contains(name) {
            lines.push(format!("cdi {name}"));
            let edits = cdi.iter().filter(|(of, _)| of == name);
            let edits = edits.flat_map(|(_, edits)| edits);
            lines.extend(edits.map(|edit| format!("  {edit}")));
        }
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}

type Variables = Vec<(Text, Text)>;

/// The variables in these `edits`: those of device plugins, which a pod's own override, and CDI's.
pub(crate) fn variables(edits: &str) -> (Variables, Variables) {
    let given = |prefix| {
        let pairs = edits
            .lines()
            .filter_map(|it| it.strip_prefix(prefix)?.split_once('='));
        pairs
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    };
    (given("env "), given("  env "))
}

fn device_lines(edits: &str) -> impl Iterator<Item = (&str, &str)> {
    edits
        .lines()
        .filter_map(|line| line.strip_prefix("device ")?.split_once(" of "))
}

/// The full name of each device in these `edits`, with that of its claim.
pub(crate) fn held(edits: &str) -> impl Iterator<Item = (String, Option<String>)> {
    device_lines(edits).map(|(device, of)| match of.strip_prefix("claim ") {
        Some(claim) => (device.to_owned(), Some(claim.to_owned())),
        None => (format!("{of}/{device}"), None),
    })
}

/// The resource or driver and the ID of each device in these `edits`.
pub(crate) fn devices(edits: &str) -> impl Iterator<Item = (&str, &str)> {
    device_lines(edits).filter_map(|(device, of)| match of.starts_with("claim ") {
        true => device.split('/').next().zip(device.rsplit('/').next()),
        false => Some((of, device)),
    })
}

/// Each of the pool's GPUs in these `edits`, by its place and that of the offer.
pub(crate) fn gpus(config: &Config, edits: &str) -> Vec<(usize, usize)> {
    let (held, machine) = (BTreeSet::from_iter(devices(edits)), config.identity());
    let gpus = config
        .pool
        .hardware()
        .gpus
        .iter()
        .enumerate()
        .take_while(|_| !held.is_empty());
    let offers =
        gpus.flat_map(|(place, gpu)| (0..).zip(&gpu.offers).map(move |(at, it)| (place, at, it)));
    let own = offers.filter(|(.., it)| held.contains(&(&*it.plugin, &*machine.fill(&it.id))));
    own.map(|(place, at, _)| (place, at)).collect()
}

/// What `nvidia-smi -L` prints. GPUs of no known model are taken for the Node's `product`.
pub(crate) fn gpu_list(config: &Config, edits: &str, product: Option<&String>) -> String {
    let (all, machine) = (&config.pool.hardware().gpus, config.identity());
    let mut known = BTreeMap::<_, BTreeSet<_>>::new();
    for (place, at) in gpus(config, edits)
        .into_iter()
        .filter(|it| !all[it.0].product.is_empty())
    {
        known
            .entry(place)
            .or_default()
            .extend(&all[place].offers[at].partition);
    }
    let mut lines = Vec::new();
    for (index, (place, partitions)) in known.iter().enumerate() {
        let (product, uuid) = (
            machine.own(&all[*place].product).unwrap_or_default(),
            machine.own(&all[*place].uuid).unwrap_or_default(),
        );
        lines.push(format!("GPU {index}: {product} (UUID: {uuid})\n"));
        lines.extend(
            partitions
                .iter()
                .enumerate()
                .map(|(index, (profile, uuid))| {
                    format!(
                        "  MIG {profile:<11} Device {index:>2}: (UUID: {})\n",
                        machine.own(uuid).unwrap_or_default()
                    )
                }),
        );
    }
    let product = product.map_or("NVIDIA GPU".into(), |it| it.replace('-', " "));
    let others = devices(edits).filter(|(plugin, _)| known.is_empty() && names_gpus(plugin));
    lines.extend(
        others
            .enumerate()
            .map(|(index, (_, id))| format!("GPU {index}: {product} (UUID: {id})\n")),
    );
    lines.concat()
}
