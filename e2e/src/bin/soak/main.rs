//! Churns pods under random faults, then looks for leaks. `docs/performance.md` gives the method.

mod aftermath;
mod churn;
mod faults;
mod readings;

use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use fauxlet_e2e::{Fauxlet, Output, command};
use serde_json::json;

use churn::Churn;
use faults::Faults;
use readings::Reading;

const RESOURCE: &str = "example.com/gpu";
const DRIVER: &str = "gpu.example.com";
/// How many devices of each sort a node has.
const DEVICES: usize = 8;
/// After each, all faults end and all pods go.
const PERIODS: u32 = 4;

/// Churns pods under random faults on nodes with devices, and fails if anything leaks.
#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(10..))]
    nodes: u32,
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..=10_000))]
    minutes: u64,
    /// Decides the pods and the faults; by default, a new one
    #[arg(long)]
    seed: Option<u64>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let args = Args::parse();
    let seed = args.seed.unwrap_or_else(|| fastrand::u64(..1 << 32));
    let nodes = args.nodes as usize;
    println!(
        "{nodes} nodes for {} minutes, with seed {seed}",
        args.minutes
    );
    let fleet = json!({"pools": [{
        "name": "node",
        "count": nodes,
        "kubelet": {"featureGates": {"ResourceHealthStatus": true}},
        "devicePlugins": [{"resource": RESOURCE, "count": DEVICES}],
        "draDrivers": [{"name": DRIVER, "count": DEVICES}],
    }]});
    let fauxlet = Fauxlet::with(&fleet.to_string()).env("GOGC", "300");
    let fauxlet = fauxlet.env("FAUXLET_STORES", "small").start().await;

    let mut rng = fastrand::Rng::with_seed(seed);
    let mut churn = Churn::new(&fauxlet, rng.fork(), nodes).await;
    let mut faults = Faults::new(&fauxlet, rng.fork(), nodes);
    let (length, mut readings) = (Duration::from_secs(args.minutes * 60) / PERIODS, Vec::new());
    println!("{}", readings::HEADING);
    for _ in 0..PERIODS {
        tokio::join!(churn.run(length), faults.run(length));
        fauxlet.delete("/v1/faults").await;
        aftermath::check(&fauxlet, nodes).await;
        let reading = Reading::take(&fauxlet, churn.created).await?;
        println!("{}", reading.row());
        readings.push(reading);
    }
    println!("\nThere were {} faults.", faults.injected);
    println!("No pod is stuck, and no pod, device or claim is left.");
    let checked = Output::of(command(&["check", &fauxlet.dir().to_string_lossy()])).await;
    print!("{}{}", checked.stdout, checked.stderr);
    let kept = "target/soak-history";
    let _ = std::fs::remove_dir_all(kept);
    std::fs::create_dir_all(kept)?;
    for file in std::fs::read_dir(fauxlet.dir().join("history"))? {
        let file = file?;
        std::fs::copy(
            file.path(),
            std::path::Path::new(kept).join(file.file_name()),
        )?;
    }
    // A finding may well be a bug of Kubernetes.
    anyhow::ensure!(
        matches!(checked.code, Some(0 | 1)),
        "{kept} cannot be judged"
    );
    let growth =
        readings[readings.len() - 1].kib_per_pod_since(&readings[readings.len() / 2 - 1])?;
    println!("In the second half, the live heap grew by {growth:.3} KiB a pod.");
    Ok(())
}
