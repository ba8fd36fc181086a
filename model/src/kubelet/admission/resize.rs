//! In-place resize, which is admission again at the new size. See `allocation_manager.go`.

use std::cmp::Reverse;

use fauxlet_formats::{Quirk, Resources};
use serde::Serialize;

use super::predicates::check_pressure;
use crate::api::{Container, Pod, Uid};
use crate::kubelet::Kubelet;
use crate::kubelet::devices::Cpus;
use crate::kubelet::pod::{PendingResize, Stage, Worker};
use crate::kubelet::rejection::Rejection;
use crate::resources::{CPU, MEMORY, count, qos, requests};
use crate::world::{Severity, World};

impl Kubelet {
    /// Grants the resizes that fit, if anything has happened that could make one fit.
    pub fn resize(&mut self, world: &mut World) {
        // A kubelet holds one lock for both, so no resize takes the room that a preemption is making.
        let is_preempting = self.admission.is_preempting();
        if is_preempting
            || !self.admission.is_past_first_batch()
            || !world.has(Quirk::InPlaceResize)
        {
            return;
        }
        let is_running = |worker: &&Worker| matches!(worker.stage, Stage::Running);
        while std::mem::take(&mut self.admission.has_room)
            | self
                .pods
                .stirred()
                .filter(is_running)
                .any(|worker| worker.resize.is_new)
        {
            let is_open = |worker: &&Worker| {
                worker.resize.is_new
                    || worker
                        .resize
                        .pending
                        .as_ref()
                        .is_some_and(|pending| !pending.is_infeasible)
            };
            let mut open: Vec<&Worker> = self
                .pods
                .stirred()
                .filter(is_running)
                .filter(is_open)
                .collect();
            let quirks = world.config.quirks;
            open.sort_by_cached_key(|worker| {
                let (wanted, granted) =
                    (requests(&worker.api, quirks), requests(&worker.pod, quirks));
                let grows = [CPU, MEMORY]
                    .iter()
                    .any(|resource| count(&wanted, resource) > count(&granted, resource));
                let since = worker
                    .resize
                    .pending
                    .as_ref()
                    .map_or(world.now, |pending| pending.since);
                (
                    grows,
                    Reverse(worker.pod.spec.priority),
                    Reverse(qos(&worker.pod, quirks)),
                    since,
                )
            });
            let uids: Vec<Uid> = open
                .into_iter()
                .map(|worker| worker.uid().clone())
                .collect();
            uids.iter().for_each(|uid| self.try_resize(world, uid));
        }
    }

    fn try_resize(&mut self, world: &mut World, uid: &Uid) {
        let obstacle = self
            .pods
            .get(uid)
            .and_then(|worker| self.obstacle(world, &worker.api));
        let Some(worker) = self.pods.get_mut(uid) else {
            return;
        };
        let Some(mut pending) = obstacle else {
            worker.grant_resize(world);
            resize_event(world, &worker.api, ResizeNews::Started);
            // It may have shrunk in one resource while it grew in another.
            self.admission.has_room = true;
            return;
        };
        if let Some(before) = &worker.resize.pending {
            pending.since = before.since;
        }
        if std::mem::take(&mut worker.resize.is_new) {
            resize_event(world, &worker.api, ResizeNews::Pending(&pending));
        }
        worker.resize.pending = Some(Box::new(pending));
        worker.wake();
    }

    /// Capacity less reservations. Of reserved memory, the default eviction threshold is not one.
    fn most_for_pods(&self, world: &World, resource: &str) -> i64 {
        let threshold = if resource == MEMORY { 100 << 20 } else { 0 };
        let reserved = count(&world.config.pool.reserved, resource).saturating_sub(threshold);
        let capacity = self.node.status(world, &self.facts()).capacity;
        count(&capacity, resource).saturating_sub(reserved.max(0))
    }

    fn obstacle(&self, world: &World, wanted: &Pod) -> Option<PendingResize> {
        let size = requests(wanted, world.config.quirks);
        let too_big = [MEMORY, CPU].into_iter().find_map(|resource| {
            let (requested, capacity) = (count(&size, resource), self.most_for_pods(world, resource));
            (requested > capacity).then(|| format!("Node didn't have enough capacity: {resource}, requested: {requested}, capacity: {capacity}"))
        });
        let pinned =
            r#"Resize is infeasible for Guaranteed Pods alongside CPU Manager policy "static""#;
        let too_big = Cpus::pins(world, wanted)
            .then(|| pinned.to_owned())
            .or(too_big);
        let is_infeasible = too_big.is_some();
        let misfit = || {
            self.misfits(world, wanted)
                .into_iter()
                .next()
                .map(|misfit| misfit.rejection(world))
        };
        let too_big = too_big.map(|message| Rejection::new("Infeasible", message));
        let Rejection { reason, message } =
            too_big.or_else(|| check_pressure(world, wanted).err().or_else(misfit))?;
        Some(PendingResize {
            reason: reason.to_string(),
            is_infeasible,
            message,
            since: world.now,
        })
    }
}

#[derive(Clone, Copy)]
pub enum ResizeNews<'a> {
    Pending(&'a PendingResize),
    Started,
    Completed,
}

/// The fields are in Go's order.
pub fn resize_event(world: &mut World, pod: &Pod, news: ResizeNews) {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Summary<'a> {
        #[serde(skip_serializing_if = "Vec::is_empty")]
        init_containers: Vec<Entry<'a>>,
        containers: Vec<Entry<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        generation: Option<i64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<&'a str>,
    }
    #[derive(Serialize)]
    struct Entry<'a> {
        name: &'a str,
        resources: Amounts<'a>,
    }
    #[derive(Serialize)]
    struct Amounts<'a> {
        #[serde(skip_serializing_if = "Resources::is_empty")]
        limits: &'a Resources,
        #[serde(skip_serializing_if = "Resources::is_empty")]
        requests: &'a Resources,
    }
    fn entries(containers: &[Container]) -> Vec<Entry<'_>> {
        let amounts = containers.iter().map(|one| {
            (
                one,
                Amounts {
                    limits: &one.resources.limits,
                    requests: &one.resources.requests,
                },
            )
        });
        amounts
            .map(|(one, resources)| Entry {
                name: &one.name,
                resources,
            })
            .collect()
    }

    if !world.has(Quirk::ResizeEvents) {
        return;
    }
    let (severity, reason, outcome) = match news {
        ResizeNews::Completed => (Severity::Normal, "ResizeCompleted", "completed"),
        ResizeNews::Started if !world.has(Quirk::ResizeStartedEvent) => return,
        ResizeNews::Started => (Severity::Normal, "ResizeStarted", "started"),
        ResizeNews::Pending(_) if !world.has(Quirk::ResizePendingEvents) => return,
        ResizeNews::Pending(it) if it.is_infeasible => {
            (Severity::Warning, "ResizeInfeasible", "Infeasible")
        }
        ResizeNews::Pending(it) if world.has(Quirk::ResizeDeferredReason) => {
            (Severity::Warning, "ResizeDeferred", &*it.reason)
        }
        ResizeNews::Pending(_) => (Severity::Warning, "ResizeDeferred", "Deferred"),
    };
    let summary = Summary {
        init_containers: entries(&pod.spec.init_containers),
        containers: entries(&pod.spec.containers),
        generation: world
            .has(Quirk::ResizeStartedEvent)
            .then_some(pod.metadata.generation),
        error: match news {
            ResizeNews::Pending(pending) => Some(&pending.message),
            _ => None,
        },
    };
    let summary = serde_json::to_string(&summary).unwrap_or_default();
    world.pod_event(
        pod,
        severity,
        reason,
        format!("Pod resize {outcome}: {summary}"),
    );
}
