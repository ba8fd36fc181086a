//! Makes a user's scenario fit for a search: with windows in place of its chaos, and short timers.

use std::path::{Path, PathBuf};
use std::time::Duration;

use fauxlet_formats::{Chaos, Content, Tree, Version, Wish};
use fauxlet_history::RULES;
use serde_json::json;

use super::plan::Subject;
use super::yaml::{items, reach, tree};
use crate::scenario::{Action, Case, Cause, Failure, Scenario};

/// Longer than any rule waits under these timers, but for those that wait for a collector.
const SETTLE: Duration = Duration::from_secs(50);
/// How long clean runs watch for a program that takes its time.
const FIRST_LINGER: Duration = Duration::from_secs(15);
/// They go before the user's own, which override them.
const TIMERS: [(&str, &[&str]); 2] = [
    (
        "controllerManager",
        &[
            "--node-monitor-period=1s",
            "--node-monitor-grace-period=5s",
            "--node-eviction-rate=10",
            "--pvclaimbinder-sync-period=2s",
        ],
    ),
    (
        "apiServer",
        &[
            "--default-not-ready-toleration-seconds=2",
            "--default-unreachable-toleration-seconds=2",
        ],
    ),
];

impl Subject {
    /// Its trials lie in `out`, as its findings will.
    pub fn of(
        scenario: &Scenario,
        case: &Case,
        kubernetes: Option<Version>,
        out: &Path,
    ) -> Result<Self, Failure> {
        let mut head = scenario.tree.clone();
        let mut steps = head
            .take("steps")
            .map_or(Vec::new(), |mut it| items(&mut it.value).to_vec());
        let (mut windows, mut chaoses, mut kept) = (Vec::new(), Vec::new(), Vec::new());
        let place = |index: usize| {
            let earlier = scenario.steps.iter().take(index);
            earlier
                .filter(|it| it.verb() != "chaos" || it.name.is_some())
                .count()
        };
        for (step, mut written) in scenario.steps.iter().zip(steps.drain(..)) {
            if step.verb() == "start" {
                reach(&mut written, &["name"], json!(step.program()));
            }
            // A fault may keep an object from ever appearing, which is no doubt of its spelling.
            if matches!(step.verb(), "wait" | "hold") {
                reach(&mut written, &[step.verb(), "neverSeen"], json!(true));
            }
            if written.take("chaos").is_some() {
                let action = step.action(scenario.folder(), &case.values);
                let Ok(Action::Chaos(chaos)) = action else {
                    return Err(
                        Cause::File.because(format!("{step} cannot use a saved value in a search"))
                    );
                };
                let mut later = scenario.steps.iter();
                let until = later.find(|it| it.name.is_some() && it.name == chaos.until);
                windows
                    .push(place(step.index)..=place(until.map_or(step.index, |it| it.index + 1)));
                chaoses.push(chaos);
                // Another step may name it.
                reach(&mut written, &["sleep"], json!("0s"));
            }
            kept.extend((step.verb() != "chaos" || step.name.is_some()).then_some(written));
        }
        if windows.is_empty() {
            let last = |verbs: &[&str]| {
                scenario
                    .steps
                    .iter()
                    .rposition(|it| verbs.contains(&it.verb()))
            };
            let first = last(&["start"]).map_or(0, |it| it + 1);
            let inputs = ["apply", "patch", "delete", "evict", "scale", "repeat"];
            let end = last(&inputs).filter(|it| *it >= first).or(last(&["run"]));
            windows.push(first..=end.map_or(0, |it| it + 1).max(first));
        }
        keep_case(&mut head, case, scenario);
        head.take("invariants");
        head.take("folder");
        let folder = way(out, scenario.folder()).map_err(|it| Cause::Environment.because(it))?;
        if !folder.as_os_str().is_empty() {
            reach(&mut head, &["folder"], json!(folder.to_string_lossy()));
        }
        let fleet = reach(&mut head, &["fleet"], json!({}));
        let has_all_pools = fleet.get("pools").is_some() && fleet.get("adopt").is_none();
        if super::yaml::flow(fleet).contains("${") || !has_all_pools {
            let mut decoded = json!(case.fleet);
            for pool in decoded["pools"].as_array_mut().into_iter().flatten() {
                let scale = &mut pool["kubelet"]["timeScale"];
                *scale = json!(scale.as_f64().filter(|it| *it != 1.0));
            }
            *fleet = tree(&decoded);
        }
        hasten(fleet, case.kubernetes.or(kubernetes));
        if let Some(mut decoded) = case.fleet.clone() {
            for (component, _) in decoded
                .control_plane
                .clients_mut()
                .iter()
                .filter(|it| it.1.gate)
            {
                reach(
                    fleet,
                    &["controlPlane", component.name(), "gate"],
                    json!(true),
                );
            }
        }
        let invariants = scenario.invariants.as_ref();
        let has_program = scenario.steps.iter().any(|it| it.verb() == "start");
        let wishes = chaoses.iter().flat_map(|it| it.faults.clone()).collect();
        Ok(Self {
            head,
            steps: kept,
            windows,
            wishes: or_usual(wishes, if has_program { 4 } else { 1 }),
            rules: invariants.map_or(RULES.iter().map(|it| it.name).collect(), |it| {
                it.rules.clone()
            }),
            settle: invariants.map_or(SETTLE, |it| it.settle),
            linger: if has_program {
                FIRST_LINGER
            } else {
                Duration::ZERO
            }
            .into(),
        })
    }
}

/// Every kind. Those that controllers are written to react to come more often, and those on programs by `emphasis`.
fn or_usual(wishes: Vec<Wish>, emphasis: u32) -> Vec<Wish> {
    if !wishes.is_empty() {
        return wishes;
    }
    let weigh = |mut wish: Wish| {
        wish.weight = match wish.fields["kind"].as_str().unwrap_or_default() {
            "program-kill" => 4 * emphasis,
            "write-error" | "watch-lag" => 2 * emphasis,
            "watch-break" => emphasis,
            "reboot" | "partition" | "condition" | "container-exit" | "delete-node" => 5,
            "power-off" | "kubelet-stop" | "control-plane-stop" | "plugin-error" => 2,
            _ => 1,
        };
        wish
    };
    Chaos::every_wish().map(weigh).collect()
}

fn keep_case(head: &mut Tree, case: &Case, scenario: &Scenario) {
    let index = scenario.cases.iter().position(|it| it.name == case.name);
    if let Some(Content::List(cases)) = head.get_mut("cases").map(|it| &mut it.content) {
        *cases = Vec::from_iter(index.and_then(|it| cases.get(it).cloned()));
        for case in cases {
            case.take("failsAt");
            case.get_mut("kubelet").map(|it| it.take("leaseInterval"));
        }
    }
}

/// Has a silent node noticed, and its pods evicted, within seconds.
fn hasten(fleet: &mut Tree, kubernetes: Option<Version>) {
    for pool in items(reach(fleet, &["pools"], json!([]))) {
        *reach(pool, &["kubelet", "leaseInterval"], json!(null)) = Tree::text("1s");
        reach(pool, &["kubelet", "timeScale"], json!(10));
    }
    if let Some(version) = kubernetes {
        *reach(fleet, &["controlPlane", "kubernetes"], json!(null)) =
            Tree::text(&version.to_string());
    }
    for (component, flags) in TIMERS {
        let args = reach(fleet, &["controlPlane", component, "args"], json!([]));
        if let Content::List(args) = &mut args.content {
            args.splice(..0, flags.iter().map(|it| Tree::text(it)));
        }
    }
}

/// The relative path between two folders.
fn way(from: &Path, to: &Path) -> std::io::Result<PathBuf> {
    let (from, to) = (from.canonicalize()?, to.canonicalize()?);
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let up = from.iter().skip(shared).map(|_| "..".as_ref());
    Ok(up.chain(to.iter().skip(shared)).collect())
}
