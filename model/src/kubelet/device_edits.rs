//! What device plugins and DRA drivers give a container, as lines of text.

use fauxlet_formats::printable;

use super::pod::Managers;
use crate::api::{Container, Pod, Text};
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

/// The IDs of the devices in these `edits` that are GPUs, by the name of their resource or driver.
pub(crate) fn gpus(edits: &str) -> impl Iterator<Item = &str> {
    edits.lines().filter_map(|line| {
        let (device, of) = line.strip_prefix("device ")?.split_once(" of ")?;
        let kind = if of.starts_with("claim ") {
            device.split('/').next()?
        } else {
            of
        };
        let is_gpu = kind.contains("gpu") || kind.starts_with("nvidia.com/");
        device.rsplit('/').next().filter(|_| is_gpu)
    })
}
