//! The calls of one prepare or unprepare, and the ways in which they fail.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;

use fauxlet_formats::Quirk;

use super::Entry;
use crate::ClaimRef;
use crate::world::World;

/// The calls that remain, and the claims that they are all for.
pub struct Batches {
    pub(super) calls: VecDeque<(String, Vec<ClaimRef>)>,
    pub(super) claims: Vec<ClaimRef>,
    pub(super) step: PrepareStep,
}

/// A prepare has the checkpoint on disk before its calls, and again after them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum PrepareStep {
    SavingClaims,
    Calling,
    SavingDevices,
}

impl Batches {
    /// One call to each driver.
    pub(super) fn new<'a>(world: &World, entries: impl Iterator<Item = &'a Entry>) -> Self {
        let mut claims = Vec::new();
        let mut by_driver = BTreeMap::<&String, Vec<ClaimRef>>::new();
        for entry in entries {
            claims.push(entry.claim.clone());
            entry.drivers.keys().for_each(|driver| {
                by_driver
                    .entry(driver)
                    .or_default()
                    .push(entry.claim.clone())
            });
        }
        let size = if world.has(Quirk::DraSingleClaimCalls) {
            1
        } else {
            usize::MAX
        };
        let calls = by_driver.iter().flat_map(|(&driver, all)| {
            all.chunks(size).map(|some| (driver.clone(), some.to_vec()))
        });
        Self {
            calls: calls.collect(),
            claims,
            step: PrepareStep::SavingClaims,
        }
    }
}

pub enum PrepareError {
    /// Another pod's unprepare of the same claim is under way.
    Busy,
    /// A driver is not registered, or does not answer.
    Driver(String),
    Other(String),
}

impl PrepareError {
    pub fn wants_driver(&self) -> bool {
        matches!(self, Self::Driver(_))
    }

    pub(super) fn unregistered(world: &World, driver: &str) -> Self {
        Self::Driver(if world.has(Quirk::DraChecksFirst) {
            format!("DRA driver {driver} is not registered")
        } else {
            format!(
                "failed to get gRPC client for driver {driver}: plugin name {driver} not found in the list of registered DRA plugins"
            )
        })
    }

    pub(super) fn of_call(world: &World, method: &str, error: &str) -> Self {
        let failed = if world.has(Quirk::DraChecksFirst) {
            ""
        } else {
            " failed"
        };
        let message = format!("{method}{failed}: {error}");
        if error.contains("code = Unavailable") {
            Self::Driver(message)
        } else {
            Self::Other(message)
        }
    }
}

impl fmt::Display for PrepareError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Busy => f.write_str("a ResourceClaim is being unprepared"),
            Self::Driver(message) | Self::Other(message) => f.write_str(message),
        }
    }
}

/// Checks that a response has a good result for each of the `asked` claims and for no other.
pub(super) fn check_results<T>(
    world: &World,
    method: &str,
    asked: &[ClaimRef],
    results: &BTreeMap<String, Result<T, String>>,
) -> Result<(), PrepareError> {
    let is_new = world.has(Quirk::DraChecksFirst);
    for (uid, result) in results {
        let complaint = match (asked.iter().find(|claim| claim.uid == *uid), result) {
            (None, _) => format!("returned result for unknown claim UID {uid}"),
            (Some(claim), Err(error)) if is_new => {
                format!("failed for ResourceClaim {}: {error}", claim.name)
            }
            (Some(claim), Err(error)) => format!(
                "failed for claim {}/{}: {error}",
                claim.namespace, claim.name
            ),
            (Some(_), Ok(_)) => continue,
        };
        return Err(PrepareError::Other(format!("{method} {complaint}")));
    }
    match asked.len().saturating_sub(results.len()) {
        0 => Ok(()),
        missing if is_new => Err(PrepareError::Other(format!(
            "{method} skipped {missing} ResourceClaims"
        ))),
        missing => Err(PrepareError::Other(format!(
            "{method} left out {missing} claims"
        ))),
    }
}
