//! Tells whether the scheduler and the controller manager have begun their work, and writes nothing
//! to the cluster for it. Both pass their health checks before that, and also if they never do.

use std::path::Path;

use super::POLL;
use super::error::first_output;
use super::probe::Probe;

/// The stack of every goroutine, in each release, unless profiling is turned off.
pub const STACKS: &str = "/debug/pprof/goroutine?debug=1";

/// Passes once it takes pods from its queue. It has a `/readyz` for that only from 1.31 on.
pub async fn scheduler(probe: &Probe) -> Result<(), String> {
    if probe.find("/readyz").await?.is_some() {
        return Ok(());
    }
    let schedules = |frame: &str| frame.contains("cheduleOne");
    runs(probe, "kube-scheduler/app.", schedules).await
}

/// Passes once a controller takes items from its queue.
pub async fn controller_manager(probe: &Probe) -> Result<(), String> {
    let works =
        |frame: &str| frame.contains("/pkg/controller/") && frame.contains("processNextWorkItem");
    runs(probe, "kube-controller-manager/app.", works).await
}

/// A program that shows no stacks, or is not built on the stock `package`, is taken at its word.
async fn runs(probe: &Probe, package: &str, is_work: fn(&str) -> bool) -> Result<(), String> {
    match probe.find(STACKS).await? {
        Some(stacks) if stacks.contains(package) && !stacks.lines().any(is_work) => {
            Err("it is still waiting for the cluster's objects, or to be elected".into())
        }
        _ => Ok(()),
    }
}

/// Resolves to the first line of `log`, from `start` on, in which the component says that the API
/// server lacks a kind that it watches. With `custom`, only a custom resource counts.
pub async fn missing_kind(log: &Path, start: u64, custom: bool) -> String {
    loop {
        let output = first_output(log, start).unwrap_or_default();
        if let Some(line) = output.lines().find(|line| tells_of_missing(line, custom)) {
            return line.replace(char::is_control, " ");
        }
        tokio::time::sleep(POLL * 4).await;
    }
}

fn tells_of_missing(line: &str, custom: bool) -> bool {
    // A built-in kind is named by its Go type, and any other as `example.com/v1, Resource=things`.
    line.contains("ailed to list ")
        && line.contains("could not find the requested resource")
        && (!custom || line.contains(", Resource="))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_custom_resource_is_told_from_a_built_in_kind() {
        let missing = |kind| {
            format!("failed to list {kind}: the server could not find the requested resource")
        };
        assert!(tells_of_missing(&missing("a.io/v1, Resource=groups"), true));
        assert!(!tells_of_missing(&missing("*v1alpha3.Rule"), true));
        assert!(!tells_of_missing("failed to list *v1.Pod: EOF", false));
    }
}
