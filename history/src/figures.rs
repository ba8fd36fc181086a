//! How much was allocated and waiting over a history, and how long pods waited.

use std::collections::BTreeMap;

use fauxlet_formats::names_gpus;
use serde::Serialize;

use crate::json::Json;
use crate::object::Object;
use crate::record::Time;
use crate::state::Change;

/// The levels at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Levels {
    /// What bound pods that have not ended request, and the devices of claims.
    pub allocated_gpus: i64,
    pub allocated_millicores: i64,
    /// Those in the phase Pending, bound or not.
    pub pending_pods: i64,
    pub running_pods: i64,
    /// Of all containers so far.
    pub restarts: i64,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    pub last: Levels,
    pub peak: Levels,
    /// The last levels of each tenth of a second in which they changed.
    pub series: Vec<(Time, Levels)>,
    /// Milliseconds from a pod's creation, at each whole percentile from 0 to 100. Empty if no pod got there.
    pub until_bound: Vec<Time>,
    pub until_running: Vec<Time>,
}

#[derive(Default)]
pub struct Meter {
    figures: Figures,
    /// By what was waited for.
    waits: BTreeMap<bool, Vec<Time>>,
}

impl Levels {
    fn add(&mut self, object: &Object, sign: i64) {
        if object.kind == "ResourceClaim" {
            let gpus = object
                .results()
                .iter()
                .filter(|it| names_gpus(it.text("driver")) && !it.is("adminAccess"));
            self.allocated_gpus += sign * gpus.count() as i64;
        }
        if object.kind != "Pod" {
            return;
        }
        self.pending_pods += sign * i64::from(object.phase() == "Pending");
        self.running_pods += sign * i64::from(object.phase() == "Running");
        if !object.node().is_empty() && !object.is_terminal() {
            let backed = object.list("status.extendedResourceClaimStatus.requestMappings");
            let own = object.requests().iter().filter(|(name, _)| {
                names_gpus(name) && backed.iter().all(|it| it["resourceName"] != **name)
            });
            self.allocated_gpus += sign * own.map(|(_, it)| it.units().min(1 << 32)).sum::<i64>();
            self.allocated_millicores += sign
                * object
                    .requests()
                    .get("cpu")
                    .map_or(0, |it| it.millis().min(1 << 40));
        }
    }
}

impl Meter {
    /// Every object is listed again after a start.
    pub fn restart(&mut self) {
        let restarts = self.figures.last.restarts;
        self.figures.last = Levels {
            restarts,
            ..Levels::default()
        };
    }

    pub fn take(&mut self, now: Time, change: &Change) {
        let Change::Object {
            old,
            new,
            is_listed,
        } = change
        else {
            return;
        };
        let Figures {
            last, peak, series, ..
        } = &mut self.figures;
        let before = *last;
        old.iter().for_each(|it| last.add(it, -1));
        new.iter().for_each(|it| last.add(it, 1));
        if let Some((old, pod)) = old
            .as_ref()
            .zip(new.as_ref())
            .filter(|it| it.1.kind == "Pod" && !is_listed)
        {
            last.restarts += (pod.restarts() - old.restarts()).max(0);
            let is_bound = old.node().is_empty() && !pod.node().is_empty();
            let has_started =
                old.phase() == "Pending" && ["Running", "Succeeded"].contains(&pod.phase());
            for (is_until_running, _) in [(false, is_bound), (true, has_started)]
                .into_iter()
                .filter(|it| it.1)
            {
                self.waits
                    .entry(is_until_running)
                    .or_default()
                    .push(now - pod.created);
            }
        }
        if *last != before {
            series.pop_if(|it| it.0 / 100 == now / 100);
            series.push((now, *last));
            *peak = Levels {
                allocated_gpus: peak.allocated_gpus.max(last.allocated_gpus),
                allocated_millicores: peak.allocated_millicores.max(last.allocated_millicores),
                pending_pods: peak.pending_pods.max(last.pending_pods),
                running_pods: peak.running_pods.max(last.running_pods),
                restarts: last.restarts,
            };
        }
    }

    pub fn finish(mut self) -> Figures {
        [self.figures.until_bound, self.figures.until_running] = [false, true].map(|key| {
            let mut waits = self.waits.remove(&key).unwrap_or_default();
            waits.sort_unstable();
            Vec::from_iter((0..=100).filter_map(|percent| {
                waits
                    .get(waits.len().checked_sub(1)? * percent / 100)
                    .copied()
            }))
        });
        self.figures
    }
}
