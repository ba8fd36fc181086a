//! What `up` and `run` say while a fleet starts, and once it is ready.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use fauxlet_formats::Pool;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::DEFAULT_ADDRESS;
use super::output::{one_line, print, remark, shell_word};
use super::registry::DEFAULT_NAME;
use crate::fleet::{KUBECONFIG_FILE, Running};

const NAMED_POOLS: usize = 10;

const REDRAW: Duration = Duration::from_millis(200);

/// How long a start may stand still before it says what it waits for.
const STALL: Duration = Duration::from_secs(15);

/// Waits for the fleet, with a bar if standard error is a terminal.
pub async fn until_ready(fleet: &Running) {
    let bar =
        ProgressBar::new(fleet.readiness().nodes as u64).with_finish(ProgressFinish::AndClear);
    if let Ok(style) = ProgressStyle::with_template("Starting nodes {bar:40} {pos}/{len}") {
        bar.set_style(style);
    }
    let (mut moved, mut said) = (Instant::now(), None);
    while tokio::time::timeout(REDRAW, fleet.ready()).await.is_err() {
        let ready = fleet.readiness().ready_nodes as u64;
        if ready != bar.position() {
            moved = Instant::now();
        }
        bar.set_position(ready);
        if moved.elapsed() > STALL {
            moved = Instant::now();
            let reason = obstacle(fleet);
            if said.as_ref() != Some(&reason) {
                bar.suspend(|| remark(said.insert(reason)));
            }
        }
    }
}

fn obstacle(fleet: &Running) -> String {
    let mut waiting = fleet.nodes();
    waiting.retain(|node| !node.state.settled);
    let Some(node) = waiting
        .iter()
        .min_by_key(|node| node.state.problem.is_none())
    else {
        return "Still waiting for the control plane.".to_owned();
    };
    let cause = node
        .state
        .problem
        .as_deref()
        .map_or(".".to_owned(), |why| format!(": {}", one_line(why)));
    format!(
        "Still waiting for {} of the nodes, such as {}{cause}",
        waiting.len(),
        node.name
    )
}

/// Says that the fleet is ready, and what to try next.
pub fn welcome(
    fleet: &Running,
    address: SocketAddr,
    tainted: bool,
    took: Duration,
    is_detached: bool,
) {
    let (nodes, version) = (fleet.nodes(), fleet.kubernetes());
    let count = match nodes.len() {
        1 => "1 node is".to_owned(),
        count => format!("{count} nodes are"),
    };
    let mut lines = vec![
        format!(
            "{count} ready on Kubernetes {version}, after {:.1}s.",
            took.as_secs_f64()
        ),
        format!(
            "The dashboard and the API are at http://{address} and the fleet's folder is {}.",
            fleet.dir().display()
        ),
    ];
    let pools = fleet.pools();
    lines.splice(
        1..1,
        pools.iter().take(NAMED_POOLS).map(|pool| describe(pool)),
    );
    if let more @ 1.. = pools.len().saturating_sub(NAMED_POOLS) {
        lines.insert(1 + NAMED_POOLS, format!("  and {more} more pools"));
    }
    if fleet.adopts() {
        lines.push("Nodes that match are adopted as they appear.".to_owned());
    }
    if tainted && nodes.iter().any(|node| !node.adopted) {
        lines.push("Pods need a toleration for fauxlet.dev/node=fake:NoSchedule.".to_owned());
    }
    let (mut program, is_named) = (program(), is_detached && fleet.name() != DEFAULT_NAME);
    lines.push(
        if is_detached {
            "\nTry:"
        } else {
            "\nTry, in another terminal:"
        }
        .to_owned(),
    );
    if is_named {
        program += &format!(" --name {}", fleet.name());
    } else if address.to_string() != DEFAULT_ADDRESS {
        lines.push(format!("  export FAUXLET_SERVER=http://{address}"));
    }
    if fleet.kubectl().is_some() {
        // An older kubectl has no such flag.
        let replicas = if version.minor < 19 {
            ""
        } else {
            " --replicas 3"
        };
        lines.push(format!(
            "  {program} kubectl create deployment web --image nginx{replicas}"
        ));
        if let Some(resource) = device_resource(fleet) {
            lines.push(format!(
                "  {program} kubectl set resources deployment web --limits {resource}=1"
            ));
        }
        lines.push(format!("  {program} kubectl get pods -o wide"));
    }
    lines.push(format!("  {program} nodes"));
    if let Some(node) = nodes.first() {
        lines.push(format!("  {program} nodes {}", node.name));
        lines.push(format!(
            "  {program} fault reboot {} --for 10s --wait",
            node.name
        ));
    }
    let kubeconfig = fleet.dir().join(KUBECONFIG_FILE);
    if fleet.kubeconfig() == Some(&kubeconfig) {
        let kubeconfig = shell_word(&kubeconfig.to_string_lossy());
        lines.push(format!(
            "  export KUBECONFIG={kubeconfig}   # for your own tools"
        ));
    }
    let means = if is_detached {
        &format!("`{program} down`")
    } else {
        "Ctrl-C"
    };
    lines.push(format!("\n{means} stops it."));
    // The fleet is of use even if no one reads this.
    let _ = print(lines.join("\n"));
}

/// As `  gpu: 3 nodes, each with 8 nvidia.com/gpu`.
fn describe(pool: &Pool) -> String {
    let plugins = pool
        .hardware()
        .device_plugins
        .iter()
        .map(|plugin| match plugin.settings() {
            Some(own) => format!("{} {}", own.count, own.resource),
            None => "a device plugin of yours".to_owned(),
        });
    let drivers = pool
        .hardware()
        .dra_drivers
        .iter()
        .map(|driver| match driver.settings() {
            Some(own) => format!("{} devices of {}", own.count, own.name),
            None => "a DRA driver of yours".to_owned(),
        });
    let devices = match Vec::from_iter(plugins.chain(drivers)).join(" and ") {
        none if none.is_empty() => "with no device plugin or DRA driver".to_owned(),
        some => format!("each with {some}"),
    };
    let plural = if pool.count == 1 { "" } else { "s" };
    let storage = pool
        .csi_drivers
        .iter()
        .map(|driver| match driver.settings() {
            Some(own) => format!(", and the CSI driver {}", own.name),
            None => ", and a CSI driver of yours".to_owned(),
        });
    format!(
        "  {}: {} node{plural}, {devices}{}",
        pool.name,
        pool.count,
        String::from_iter(storage)
    )
}

/// The resource of the first built-in device plugin that has devices.
fn device_resource(fleet: &Running) -> Option<String> {
    let pools = fleet.pools();
    let plugins = pools
        .iter()
        .flat_map(|pool| &pool.hardware().device_plugins);
    let mut built_in = plugins.filter_map(|plugin| plugin.settings());
    Some(built_in.find(|plugin| plugin.count > 0)?.resource.clone())
}

/// This program, as another terminal can call it.
fn program() -> String {
    let called = std::env::args_os().next().unwrap_or_default();
    match std::env::current_exe() {
        Ok(path) if called.to_string_lossy().contains('/') => shell_word(&path.to_string_lossy()),
        _ => "fauxlet".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fauxlet_formats::Fleet;

    #[test]
    fn a_pool_is_told_with_its_devices_or_their_lack() {
        let told = |gpus, dra_gpus| describe(&Fleet::from_counts(3, gpus, dra_gpus).pools[0]);
        assert_eq!(
            told(0, 0),
            "  node: 3 nodes, with no device plugin or DRA driver"
        );
        assert_eq!(
            told(8, 2),
            "  node: 3 nodes, each with 8 nvidia.com/gpu and 2 devices of gpu.example.com"
        );
    }
}
