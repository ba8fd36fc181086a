//! The process's memory, tasks and files over time.

use std::fmt;
use std::time::Duration;

use anyhow::{Result, ensure};
use fauxlet_e2e::Fauxlet;
use fauxlet_e2e::load::{Usage, total};

/// The run has so many periods, of which the first third is its warm-up.
const PERIODS: usize = 6;
const WARM_UP: usize = PERIODS / 3;
const READINGS_PER_PERIOD: usize = 31;
/// By how much the last period may exceed the first after the warm-up.
const TOLERANCE: f64 = 0.1;

const NAMES: [&str; 3] = ["RSS, MiB", "Tasks", "Open files"];

/// For each of [`NAMES`], the median of each period.
pub struct Readings([Vec<f64>; 3]);

impl Readings {
    pub async fn take(fauxlet: &Fauxlet, length: Duration) -> Result<Self> {
        let count = (PERIODS * READINGS_PER_PERIOD) as f64;
        let mut ticks = tokio::time::interval(length.div_f64(count));
        let mut medians: [Vec<f64>; 3] = Default::default();
        for period in 1..=PERIODS {
            let mut readings = Vec::new();
            for _ in 0..READINGS_PER_PERIOD {
                ticks.tick().await;
                let usage = Usage::of(fauxlet.pid())?;
                let tasks = total(&fauxlet.get("/metrics").await.text, "fauxlet_tasks", "");
                ensure!(tasks > 0.0, "fauxlet does not report its tasks");
                readings.push([usage.rss, tasks, usage.files as f64]);
            }
            for (index, medians) in medians.iter_mut().enumerate() {
                readings.sort_by(|a, b| a[index].total_cmp(&b[index]));
                medians.push(readings[READINGS_PER_PERIOD / 2][index]);
            }
            eprintln!(
                "period {period} of {PERIODS}: {:.0} MiB",
                medians[0][period - 1]
            );
        }
        Ok(Self(medians))
    }

    pub fn ensure_flat(&self) -> Result<()> {
        for (name, medians) in NAMES.iter().zip(&self.0) {
            let (warm, last) = (medians[WARM_UP], medians[PERIODS - 1]);
            let is_flat = last <= warm * (1.0 + TOLERANCE);
            ensure!(is_flat, "{name}: grew from {warm:.0} to {last:.0}");
        }
        Ok(())
    }
}

impl fmt::Display for Readings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "| Period |")?;
        (1..=PERIODS).try_for_each(|period| write!(f, " {period} |"))?;
        writeln!(f, "\n|---|{}", "--:|".repeat(PERIODS))?;
        for (name, medians) in NAMES.iter().zip(&self.0) {
            write!(f, "| {name} |")?;
            medians.iter().try_for_each(|it| write!(f, " {it:.0} |"))?;
            writeln!(f)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growth_counts_only_after_the_warm_up() {
        let flat = || vec![10.0, 50.0, 100.0, 100.0, 104.0, 105.0];
        assert!(Readings([flat(), flat(), flat()]).ensure_flat().is_ok());
        let leaking = vec![80.0, 90.0, 100.0, 110.0, 120.0, 130.0];
        let error = Readings([flat(), flat(), leaking])
            .ensure_flat()
            .unwrap_err();
        assert_eq!(error.to_string(), "Open files: grew from 100 to 130");
    }
}
