//! Begins a fleet's history, and reads its faults back.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use fauxlet_formats::Component;
use fauxlet_history::{Record, Start, What};
use k8s_openapi::jiff::Timestamp;

use super::faults::{FaultView, Progress};
use super::folder::Folder;
use super::{Error, Options};
use crate::cluster::Cluster;
use crate::control_plane::{ControlPlane, value_of};
use crate::history::{History, Scope};

/// Before the cluster's watches start.
pub fn begin(
    options: &Options,
    folder: &Folder,
    cluster: &Cluster,
    plane: Option<&ControlPlane>,
) -> Result<(), Error> {
    let scope = match (plane, &options.history.namespace) {
        (Some(_), _) => Scope::Whole,
        (None, Some(namespace)) => Scope::Case(namespace.clone()),
        (None, None) => Scope::Nodes,
    };
    let dir = options.history.within.as_deref().unwrap_or(folder.path());
    let history = History::open(dir, options.history.size, scope).map_err(|error| {
        Error::Environment(format!(
            "cannot keep a history in {}: {error}",
            dir.display()
        ))
    })?;
    let (settings, known) = (&options.fleet.control_plane, folder.node_names());
    known.iter().for_each(|node| history.set_own(node, true));
    let given = |flag: &str| {
        Some((
            flag.to_owned(),
            value_of(&settings.controller_manager.args, flag)?.to_owned(),
        ))
    };
    let mut controller_flags = BTreeMap::from_iter(
        ["controllers", "node-monitor-period", "node-eviction-rate"]
            .into_iter()
            .filter_map(given),
    );
    let grace = plane
        .map(ControlPlane::node_grace_period)
        .map(|it: Duration| format!("{}ms", it.as_millis()));
    controller_flags.extend(grace.map(|it| ("node-monitor-grace-period".to_owned(), it)));
    let scheduler = &settings.scheduler;
    history.record(What::Start(Start {
        fleet: options.fleet.name.clone(),
        kubernetes: cluster.version().to_string(),
        is_whole: plane.is_some(),
        is_resumed: !known.is_empty(),
        has_own_scheduler: scheduler.binary.is_some()
            || scheduler.config.is_some()
            || value_of(&scheduler.args, "config").is_some(),
        controller_flags,
    }));
    plane.inspect(|_| record_controllers(&history, false));
    cluster.record_in(history);
    Ok(())
}

/// They start some time after the API server.
pub fn record_controllers(history: &History, up: bool) {
    for name in [Component::Scheduler, Component::ControllerManager] {
        history.record(What::Component { name, up });
    }
}

/// The faults of a history, as far as they had come at its end. IDs begin anew with each start.
pub fn recorded_faults(records: impl Iterator<Item = Record>) -> Vec<FaultView> {
    let (mut faults, mut turns) = (Vec::new(), HashMap::new());
    for Record(time, what) in records {
        match what {
            What::Fault(fault) => {
                let targets = fault.targets.iter().map(|it| it.as_str().into());
                let progress = Vec::from_iter(targets.map(Progress::pending));
                turns.extend(
                    progress
                        .iter()
                        .enumerate()
                        .map(|(turn, it)| ((fault.id, it.target.clone()), (faults.len(), turn))),
                );
                faults.push((time, fault, progress));
            }
            What::Turn { fault, progress } => {
                if let Ok(progress) = serde_json::from_value::<Progress>(progress)
                    && let Some((index, turn)) = turns.get(&(fault, progress.target.clone()))
                {
                    faults[*index].2[*turn] = progress;
                }
            }
            _ => {}
        }
    }
    let view = |(time, fault, progress): (_, fauxlet_history::Fault, _)| {
        let (request, time) = (
            serde_json::from_value(fault.request).ok()?,
            Timestamp::from_millisecond(time).ok()?,
        );
        Some(FaultView::new(
            fault.id, request, fault.seed, time, progress,
        ))
    };
    faults.into_iter().filter_map(view).collect()
}
