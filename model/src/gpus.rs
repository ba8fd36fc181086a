//! Who holds a node's GPUs, and how busy they are.

use std::borrow::Cow;
use std::sync::Arc;

use fauxlet_formats::Xid;

use crate::api::{Pod, Text, Time};
use crate::kubelet::{Kubelet, device_edits};
use crate::machine::{Role, behavior_of};
use crate::world::World;

/// A running container on one GPU.
pub(crate) struct Holder<'a> {
    pub pod: &'a Arc<Pod>,
    pub container: &'a Text,
    /// The places of the GPU and of its offer.
    pub gpu: usize,
    offer: usize,
}

/// One GPU or partition, with one container that holds it, if any does.
pub struct GpuReading {
    pub index: usize,
    pub uuid: String,
    pub product: String,
    pub bus_id: String,
    /// A partition's profile, and a number that no other on the GPU has.
    pub partition: Option<(String, usize)>,
    /// The namespace, the pod and the container.
    pub holder: Option<[String; 3]>,
    /// Of all its holders together, as the next two are.
    pub percent_busy: i64,
    pub used_bytes: i64,
    pub free_bytes: i64,
    /// Since the boot, or 0.
    pub last_xid: u32,
}

pub(crate) fn holders<'a>(
    world: &'a World,
    kubelet: Option<&Kubelet>,
    now: Time,
) -> Vec<Holder<'a>> {
    let mut holders = Vec::new();
    for (uid, sandbox) in world.machine.pods.iter() {
        let Some(pod) = world.disk.granted.get(uid) else {
            continue;
        };
        for run in sandbox.running(now) {
            // A run from before a resume has no trace.
            let edits = match (&run.trace, kubelet.zip(pod.container(&run.name))) {
                (Some(trace), _) if !trace.edits.is_empty() => Cow::from(&*trace.edits),
                (_, Some((kubelet, it))) => {
                    device_edits::describe(world, &kubelet.managers, pod, it, &[]).into()
                }
                _ => continue,
            };
            let (all, mut held) = (
                &world.config.pool.hardware().gpus,
                device_edits::gpus(&world.config, &edits),
            );
            // Time-sliced replicas are one.
            held.sort_by_key(|(gpu, offer)| (*gpu, &all[*gpu].offers[*offer].partition));
            held.dedup_by_key(|(gpu, offer)| (*gpu, &all[*gpu].offers[*offer].partition));
            holders.extend(held.into_iter().map(|(gpu, offer)| Holder {
                pod,
                container: &run.name,
                gpu,
                offer,
            }));
        }
    }
    holders
}

/// The places of the GPUs that an Xid is on.
pub(crate) fn struck(world: &World, xid: &Xid) -> Vec<usize> {
    let (all, machine) = (
        world.config.pool.hardware().gpus.iter().enumerate(),
        world.config.identity(),
    );
    all.filter(|(place, gpu)| xid.is_on(&machine, *place, gpu))
        .map(|(place, _)| place)
        .collect()
}

pub(crate) fn read(world: &World, kubelet: Option<&Kubelet>, now: Time) -> Vec<GpuReading> {
    let (config, holders, mut readings) = (&world.config, holders(world, kubelet, now), Vec::new());
    let used = |holder: &&Holder, resource| {
        let current = kubelet.and_then(|it| it.pods.get(&holder.pod.metadata.uid));
        let pod = current.map_or(holder.pod, |worker| &worker.api);
        let role = Role::of(pod, pod.container(holder.container)?, config.quirks);
        let usage = role
            .behavior(
                &behavior_of(config, pod).unwrap_or_default(),
                holder.container,
            )
            .usage?;
        Some(usage.get(resource)?.units())
    };
    let machine = config.identity();
    for (index, gpu) in config.pool.hardware().gpus.iter().enumerate() {
        let on = |partition| {
            Vec::from_iter(
                holders
                    .iter()
                    .filter(|it| it.gpu == index && gpu.offers[it.offer].partition == partition),
            )
        };
        let mut parts: Vec<(_, i64)> = Vec::new();
        for offer in &gpu.offers {
            let exists = !offer.is_dynamic || !on(offer.partition.clone()).is_empty();
            if exists && offer.partition.is_some() && parts.iter().all(|it| it.0 != offer.partition)
            {
                parts.push((offer.partition.clone(), offer.memory));
            }
        }
        let whole = gpu.offers.iter().map(|it| it.memory).max().unwrap_or(0);
        parts.extend(parts.is_empty().then_some((None, whole)));
        for (partition, memory) in parts {
            let own = on(partition.clone());
            let total = |resource| {
                own.iter()
                    .filter_map(|it| used(it, resource))
                    .fold(0, i64::saturating_add)
            };
            let used_bytes = total("gpu-memory").min(if memory > 0 { memory } else { i64::MAX });
            let names = own.iter().map(|it| {
                Some(
                    [
                        &it.pod.metadata.namespace,
                        &it.pod.metadata.name,
                        it.container,
                    ]
                    .map(Text::to_string),
                )
            });
            let number = gpu.offers.iter().position(|it| it.partition == partition);
            readings.extend(
                names
                    .chain(own.is_empty().then_some(None))
                    .map(|holder| GpuReading {
                        index,
                        uuid: machine.own(&gpu.uuid).unwrap_or_default(),
                        product: machine.own(&gpu.product).unwrap_or("NVIDIA GPU".into()),
                        bus_id: machine.own(&gpu.bus_id).unwrap_or_default(),
                        partition: partition.clone().map(|it| it.0).zip(number),
                        holder,
                        percent_busy: total("gpu").min(100),
                        used_bytes,
                        free_bytes: (memory - used_bytes).max(0),
                        last_xid: world.machine.xids.get(&index).copied().unwrap_or(0),
                    }),
            );
        }
    }
    readings
}
