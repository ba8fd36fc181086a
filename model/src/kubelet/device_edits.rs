//! What device plugins and DRA drivers give a container, as lines of text.

use fauxlet_formats::printable;

use super::pod::Managers;
use crate::api::{Container, Pod};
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

/// A variable of a container with these `edits`: CDI's overrides the pod's, and that a plugin's.
pub(crate) fn variable(edits: &str, container: &Container, name: &str) -> Option<String> {
    let given = |prefix: &str| {
        let start = format!("{prefix}{name}=");
        let value = edits.lines().rev().find_map(|it| it.strip_prefix(&start));
        value.map(str::to_owned)
    };
    given("  env ").or_else(|| match container.env.iter().rfind(|it| it.name == name) {
        Some(own) => own.value_from.is_none().then(|| own.value.clone()),
        None => given("env "),
    })
}
