//! What the process holds at rest, after each period.

use anyhow::{Result, ensure};
use fauxlet_e2e::Fauxlet;
use fauxlet_e2e::load::{Usage, total};
use serde_json::json;

/// How much the live heap may grow in the second half, for each pod.
const KIB_PER_POD: f64 = 0.1;
/// By how much the tasks and the open files may.
const TOLERANCE: f64 = 0.1;

pub const HEADING: &str =
    "| Pods | Live heap, KiB | RSS, MiB | Tasks | Open files |\n|--:|--:|--:|--:|--:|";

#[derive(Clone, Copy, Default)]
pub struct Reading {
    pods: f64,
    heap_kib: f64,
    rss: f64,
    tasks: f64,
    files: f64,
}

impl Reading {
    /// The API server is stopped meanwhile, since the connections to it hold megabytes that vary.
    pub async fn take(fauxlet: &Fauxlet, pods: usize) -> Result<Self> {
        let stop = json!({"kind": "control-plane-stop", "component": "apiServer"});
        let stop = fauxlet.inject(stop).await;
        fauxlet.fault_reaches(stop, "active").await;
        let mut least = Self {
            heap_kib: f64::MAX,
            ..Self::default()
        };
        // A retry that is under way only ever adds.
        for _ in 0..8 {
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
            let (metrics, usage) = (
                fauxlet.get("/metrics").await.text,
                Usage::of(fauxlet.pid())?,
            );
            let reading = Self {
                pods: pods as f64,
                heap_kib: total(&metrics, "fauxlet_heap_bytes", "") / 1024.0,
                rss: usage.rss,
                tasks: total(&metrics, "fauxlet_tasks", ""),
                files: usage.files as f64,
            };
            ensure!(reading.heap_kib > 0.0 && reading.tasks > 0.0, "{metrics}");
            if reading.heap_kib < least.heap_kib {
                least = reading;
            }
        }
        fauxlet.heal(stop).await;
        fauxlet.fault_reaches(stop, "recovered").await;
        Ok(least)
    }

    pub fn row(&self) -> String {
        let Self {
            pods,
            heap_kib,
            rss,
            tasks,
            files,
        } = self;
        format!("| {pods} | {heap_kib:.0} | {rss:.1} | {tasks} | {files} |")
    }

    /// Gives the growth of the live heap since an earlier reading, unless something leaks.
    pub fn kib_per_pod_since(&self, half: &Self) -> Result<f64> {
        let growth = (self.heap_kib - half.heap_kib) / (self.pods - half.pods);
        ensure!(
            growth < KIB_PER_POD,
            "the live heap grew by {growth:.3} KiB a pod"
        );
        for (name, before, after) in [
            ("tasks", half.tasks, self.tasks),
            ("open files", half.files, self.files),
        ] {
            ensure!(
                after <= before * (1.0 + TOLERANCE),
                "the {name} grew from {before} to {after}"
            );
        }
        Ok(growth)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_leak_for_each_pod_fails_however_large_the_heap_is() {
        let at = |pods, heap_kib, files| Reading {
            pods,
            heap_kib,
            files,
            ..Reading::default()
        };
        let judge = |end: Reading| {
            end.kib_per_pod_since(&at(5000.0, 90_000.0, 100.0))
                .map_err(|it| it.to_string())
        };
        assert_eq!(judge(at(10_000.0, 90_250.0, 105.0)), Ok(0.05));
        assert_eq!(
            judge(at(10_000.0, 91_000.0, 100.0)).unwrap_err(),
            "the live heap grew by 0.200 KiB a pod"
        );
        assert_eq!(
            judge(at(10_000.0, 90_000.0, 130.0)).unwrap_err(),
            "the open files grew from 100 to 130"
        );
    }
}
