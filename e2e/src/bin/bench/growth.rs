//! What ten times the usual work costs `fauxlet test`. Its CPU is taken beyond that of a case with next to none.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Result, ensure};
use fauxlet_e2e::command;
use fauxlet_e2e::load::Usage;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::compare::LEASE_INTERVAL;
use crate::objects;
use crate::report::median;

/// Its name, its usual size, its nodes, and its steps at a size.
type Work = (&'static str, usize, usize, fn(usize) -> Value);

const WORKS: [Work; 4] = [
    ("Pods on one node", 110, 1, pods),
    ("Standing faults, each on 100 nodes", 50, 100, faults),
    ("Steps", 200, 1, steps),
    ("Objects under a `hold`", 500, 1, held),
];

fn pods(count: usize) -> Value {
    let mut pod = objects::pod(0, 1);
    pod["metadata"]["name"] = json!("web-${index}");
    json!([
        {"repeat": {"times": count, "steps": [{"apply": pod}]}},
        {"wait": {"get": "pods", "path": ".status.phase", "equals": "Running", "count": count}},
    ])
}

fn faults(count: usize) -> Value {
    let fault = json!({"kind": "api-delay", "pool": "node", "delay": "1ms"});
    json!([{"repeat": {"times": count, "steps": [{"fault": fault}]}}])
}

fn config_map(name: String) -> Value {
    let metadata = json!({"name": name, "labels": {"app": "web"}});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"key": "value"}})
}

fn steps(count: usize) -> Value {
    let step = |index| match index % 2 {
        0 => json!({"apply": config_map(format!("map-{index}"))}),
        _ => json!({"wait": {"get": format!("configmap/map-{}", index - 1), "exists": true}}),
    };
    (0..count).map(step).collect()
}

fn held(count: usize) -> Value {
    let apply = json!({"apply": config_map("map-${index}".into())});
    json!([
        {"apply": config_map("first".into())},
        {"hold": {"get": "configmaps", "selector": "app=web", "path": ".data.key", "equals": "value", "until": "made"}},
        {"name": "made", "repeat": {"times": count, "steps": [apply]}},
    ])
}

pub async fn measure(rounds: usize) -> Result<()> {
    let cluster = Cluster::start(LEASE_INTERVAL).await?;
    println!("| Work | Usual | CPU, s | Ten times | Ratio | Peak RSS, MiB | Ten times | Ratio |");
    println!("|---|{}", "--:|".repeat(7));
    for (name, usual, nodes, steps) in WORKS {
        let mut costs = [const { [Vec::new(), Vec::new()] }; 3];
        for _ in 0..rounds {
            for (size, [cpus, peaks]) in [2, usual, 10 * usual].into_iter().zip(&mut costs) {
                let (cpu, peak) = run(&cluster, nodes, steps(size)).await?;
                cpus.push(cpu);
                peaks.push(peak);
            }
        }
        let [least, small, large] =
            costs.map(|it| it.map(|mut all| median(&mut all).unwrap_or_default()));
        let cpu = [small[0] - least[0], large[0] - least[0]];
        ensure!(cpu[0] > 0.0, "{name}: the usual cost is lost in the noise");
        print!("| {name} | {usual} |");
        for [small, large] in [cpu, [small[1], large[1]]] {
            print!(" {small:.2} | {large:.2} | {:.1} |", large / small);
        }
        println!();
    }
    Ok(())
}

/// The CPU and the peak RSS of one case.
async fn run(cluster: &Cluster, nodes: usize, steps: Value) -> Result<(f64, f64)> {
    let capacity = json!({"cpu": "1000", "memory": "1Ti", "pods": "2000"});
    let pool = json!({"name": "node", "count": nodes, "capacity": capacity});
    let file = cluster.dir().join("growth.json");
    fs::write(
        &file,
        json!({"fleet": {"pools": [pool]}, "steps": steps}).to_string(),
    )?;
    let mut test = command(&["test", "--kubeconfig"]);
    test.arg(&cluster.kubeconfig).arg(&file);
    let before = cpu_of_children()?;
    let child = tokio::process::Command::from(test)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let pid = Pid::from_raw(child.id().unwrap_or(0).try_into()?);
    let (mut peak, mut ended) = (0.0, std::pin::pin!(child.wait_with_output()));
    let output = loop {
        peak = Usage::of(pid).map_or(peak, |it| it.peak_rss);
        if let Ok(output) = tokio::time::timeout(Duration::from_millis(50), &mut ended).await {
            break output?;
        }
    };
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stdout)
    );
    Ok((cpu_of_children()? - before, peak))
}

/// That of those which have ended.
fn cpu_of_children() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}
