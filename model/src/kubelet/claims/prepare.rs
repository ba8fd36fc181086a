//! Prepares a pod's claims before its sandbox is made, and unprepares them when it has stopped.

use std::collections::BTreeSet;
use std::task::{Poll, ready};

use fauxlet_formats::{Checkpoint, Quirk};

use super::calls::{PrepareStep, check_results};
use super::names::{Needed, needed};
use super::{Batches, Claims, Entry, PrepareError};
use crate::api::{Object, ObjectKind, ObjectRef, Pod, Uid};
use crate::kubelet::caller::{Caller, Reader, unexpected};
use crate::world::World;
use crate::{Call, ClaimRef, Reply};

const PREPARE: &str = "NodePrepareResources";
const UNPREPARE: &str = "NodeUnprepareResources";

fn key(claim: &ClaimRef) -> (String, String) {
    (claim.namespace.clone(), claim.name.clone())
}

fn confirm_saved(
    world: &mut World,
    caller: &mut Caller,
    what: &str,
) -> Poll<Result<(), PrepareError>> {
    let saved = ready!(caller.poll(world, Call::ConfirmSaved(Checkpoint::Dra)));
    let failure = |cause| PrepareError::Other(format!("checkpoint ResourceClaim {what}: {cause}"));
    Poll::Ready(saved.map(drop).map_err(failure))
}

impl Claims {
    /// `progress` is unset at first, and again once this is ready.
    pub fn prepare(
        &mut self,
        world: &mut World,
        pod: &Pod,
        progress: &mut Option<Batches>,
        reader: &mut Reader,
        caller: &mut Caller,
    ) -> Poll<Result<(), PrepareError>> {
        let batches = match progress {
            Some(batches) => batches,
            None => {
                let checked = ready!(self.check_all(world, pod, reader))?;
                if checked.is_empty() {
                    return Poll::Ready(Ok(()));
                }
                progress.insert(self.record(world, &pod.metadata.uid, checked)?)
            }
        };
        let result = ready!(self.advance_prepare(world, pod, batches, caller));
        *progress = None;
        Poll::Ready(result)
    }

    fn advance_prepare(
        &mut self,
        world: &mut World,
        pod: &Pod,
        batches: &mut Batches,
        caller: &mut Caller,
    ) -> Poll<Result<(), PrepareError>> {
        if batches.step == PrepareStep::SavingClaims {
            ready!(confirm_saved(world, caller, "cache"))?;
            batches.step = PrepareStep::Calling;
        }
        if batches.step == PrepareStep::Calling {
            ready!(self.call_prepare(world, batches, caller))?;
            for claim in &batches.claims {
                self.entries
                    .entry(key(claim))
                    .and_modify(|entry| entry.is_prepared = true);
                world.note("claim-prepared", Some(pod), claim.name.clone());
            }
            self.save(world);
            batches.step = PrepareStep::SavingDevices;
        }
        confirm_saved(world, caller, "state")
    }

    /// Looks at every claim and changes nothing. Returns the entries that they would have if new.
    fn check_all(
        &self,
        world: &mut World,
        pod: &Pod,
        reader: &mut Reader,
    ) -> Poll<Result<Vec<Entry>, PrepareError>> {
        let mut checked = Vec::new();
        for claim in needed(world.config.quirks, pod).map_err(PrepareError::Other)? {
            let (namespace, name) = (pod.metadata.namespace.clone(), claim.name.to_owned());
            let object = ready!(reader.poll(
                world,
                ObjectRef {
                    kind: ObjectKind::ResourceClaim,
                    namespace: namespace.into(),
                    name
                }
            ))
            .map_err(|error| {
                PrepareError::Other(format!("fetch ResourceClaim {}: {error}", claim.name))
            })?;
            let mut entry = check(world, pod, &claim, &object).map_err(PrepareError::Other)?;
            entry
                .drivers
                .retain(|driver, _| self.expects(world, driver));
            let absent = entry
                .drivers
                .keys()
                .find(|driver| !self.drivers.contains(*driver));
            if let Some(driver) = absent.filter(|_| world.has(Quirk::DraChecksFirst)) {
                return Poll::Ready(Err(PrepareError::unregistered(world, driver)));
            }
            checked.push(entry);
        }
        Poll::Ready(Ok(checked))
    }

    /// Whether a driver has to prepare its devices. On an adopted node, one that is neither there
    /// nor lent is taken for a controller that only publishes slices.
    fn expects(&self, world: &World, driver: &str) -> bool {
        let mut lent = world.config.pool.hardware().dra_drivers.iter();
        !world.config.is_adopted()
            || self.drivers.contains(driver)
            || lent.any(|lent| lent.settings().is_none_or(|it| it.name == driver))
    }

    /// Enters the pod as a user before any call, so that whatever a call does is undone in the end.
    fn record(
        &mut self,
        world: &mut World,
        pod: &Uid,
        checked: Vec<Entry>,
    ) -> Result<Batches, PrepareError> {
        let mut unprepared = BTreeSet::new();
        let mut failure = None;
        for fresh in checked {
            let (key, uid) = (key(&fresh.claim), fresh.claim.uid.clone());
            let entry = self.entries.entry(key.clone()).or_insert(fresh);
            if entry.claim.uid != uid && world.has(Quirk::DraChecksFirst) {
                let ClaimRef { name, uid, .. } = &entry.claim;
                let cause = format!(
                    "old ResourceClaim with same name {name} and different UID {uid} still exists (previous pod force-deleted?!)"
                );
                failure = Some(PrepareError::Other(cause));
                break;
            }
            if entry.is_unpreparing {
                failure = Some(PrepareError::Busy);
                break;
            }
            entry.pods.insert(pod.clone());
            if !entry.is_prepared {
                unprepared.insert(key);
            } else if world.has(Quirk::DraSkipsLaterClaims) {
                break;
            }
        }
        self.save(world);
        failure.map_or_else(
            || {
                Ok(Batches::new(
                    world,
                    unprepared.iter().filter_map(|key| self.entries.get(key)),
                ))
            },
            Err,
        )
    }

    fn call(
        &self,
        world: &mut World,
        caller: &mut Caller,
        (method, driver): (&str, &str),
        call: Call,
    ) -> Poll<Result<Reply, PrepareError>> {
        if !self.drivers.contains(driver) && !caller.has_asked(&call) {
            return Poll::Ready(Err(PrepareError::unregistered(world, driver)));
        }
        let reply = ready!(caller.poll(world, call));
        Poll::Ready(reply.map_err(|error| PrepareError::of_call(world, method, &error)))
    }

    fn call_prepare(
        &mut self,
        world: &mut World,
        batches: &mut Batches,
        caller: &mut Caller,
    ) -> Poll<Result<(), PrepareError>> {
        while let Some((driver, claims)) = batches.calls.front() {
            let call = Call::Prepare {
                driver: driver.clone(),
                claims: claims.clone(),
            };
            let mut results = match ready!(self.call(world, caller, (PREPARE, driver), call))? {
                Reply::Prepared(results) => results,
                other => return Poll::Ready(Err(PrepareError::Other(unexpected(&other)))),
            };
            check_results(world, PREPARE, claims, &results)?;
            for claim in claims {
                let Some((entry, Ok(mut devices))) = self
                    .entries
                    .get_mut(&key(claim))
                    .zip(results.remove(&claim.uid))
                else {
                    continue;
                };
                devices.iter_mut().for_each(|device| {
                    device.share_id = device
                        .share_id
                        .take()
                        .filter(|_| world.has(Quirk::DraShareId))
                });
                let stored = entry.drivers.entry(driver.clone()).or_default();
                if !world.has(Quirk::DraRepeatsDevices) {
                    stored.clear();
                }
                stored.append(&mut devices);
            }
            batches.calls.pop_front();
        }
        Poll::Ready(Ok(()))
    }

    /// `progress` is unset at first, and again once this is ready.
    pub fn unprepare(
        &mut self,
        world: &mut World,
        pod: &Uid,
        progress: &mut Option<Batches>,
        caller: &mut Caller,
    ) -> Poll<Result<(), PrepareError>> {
        // A prepare that is still on its way must not overtake the unprepare.
        if caller.is_waiting() {
            return Poll::Pending;
        }
        if !self.entries().any(|entry| entry.pods.contains(pod)) {
            return Poll::Ready(Ok(()));
        }
        let batches = progress.get_or_insert_with(|| {
            for entry in self
                .entries
                .values_mut()
                .filter(|entry| entry.pods.contains(pod))
            {
                if entry.pods.len() > 1 {
                    entry.pods.remove(pod);
                } else {
                    (entry.is_prepared, entry.is_unpreparing) = (false, true);
                }
            }
            Batches::new(
                world,
                self.entries().filter(|entry| entry.pods.contains(pod)),
            )
        });
        let result = ready!(self.call_unprepare(world, batches, caller));
        for claim in progress
            .take()
            .into_iter()
            .flat_map(|batches| batches.claims)
        {
            self.entries
                .entry(key(&claim))
                .and_modify(|entry| entry.is_unpreparing = false);
            if result.is_ok() {
                self.entries.remove(&key(&claim));
                world.note(
                    "claim-unprepared",
                    None,
                    format!("{}/{}", claim.namespace, claim.name),
                );
            }
        }
        self.save(world);
        Poll::Ready(result)
    }

    fn call_unprepare(
        &self,
        world: &mut World,
        batches: &mut Batches,
        caller: &mut Caller,
    ) -> Poll<Result<(), PrepareError>> {
        while let Some((driver, claims)) = batches.calls.front() {
            let call = Call::Unprepare {
                driver: driver.clone(),
                claims: claims.clone(),
            };
            match ready!(self.call(world, caller, (UNPREPARE, driver), call))? {
                Reply::Unprepared(results) => check_results(world, UNPREPARE, claims, &results)?,
                other => return Poll::Ready(Err(PrepareError::Other(unexpected(&other)))),
            }
            batches.calls.pop_front();
        }
        Poll::Ready(Ok(()))
    }
}

fn check(world: &World, pod: &Pod, needed: &Needed, claim: &Object) -> Result<Entry, String> {
    let (meta, name, uid) = (&pod.metadata, needed.name, &claim.metadata.uid);
    if needed.is_own && !claim.metadata.is_controlled_by(&meta.uid) {
        return Err(format!(
            "ResourceClaim {}/{name} was not created for pod {} (pod is not owner)",
            meta.namespace,
            pod.full_name()
        ));
    }
    if !claim
        .status
        .reserved_for
        .iter()
        .any(|consumer| consumer.uid == *meta.uid)
    {
        return Err(if world.has(Quirk::DraChecksFirst) {
            format!(
                "pod {} ({}) is not allowed to use ResourceClaim {name} ({uid})",
                meta.name, meta.uid
            )
        } else {
            format!(
                "pod {}({}) is not allowed to use resource claim {name}({uid})",
                meta.name, meta.uid
            )
        });
    }
    let allocation = claim
        .status
        .allocation
        .as_ref()
        .ok_or_else(|| format!("ResourceClaim {name}: not allocated"))?;
    Ok(Entry {
        claim: ClaimRef {
            namespace: meta.namespace.to_string(),
            name: name.to_owned(),
            uid: uid.to_string(),
        },
        pods: BTreeSet::new(),
        drivers: allocation
            .devices
            .results
            .iter()
            .map(|result| (result.driver.clone(), Vec::new()))
            .collect(),
        is_prepared: false,
        is_unpreparing: false,
    })
}
