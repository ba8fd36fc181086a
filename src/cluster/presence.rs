//! The roll of a fleet's shards: each keeps a Lease that says how to reach it.

use std::collections::BTreeMap;
use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;

use super::call::{LEASES, Target, found, parse};
use super::watch::{Page, list};
use super::{Class, Cluster, Error, lease};
use crate::api::{FLEET_LABEL, Meta};
use crate::config::Shard;

/// How often a shard renews its Lease.
pub const SIGN_INTERVAL: Duration = Duration::from_secs(2);
/// A shard whose Lease has stood still for so long is gone.
const DURATION: Duration = Duration::from_secs(10);

const SHARD_ANNOTATION: &str = "fauxlet.dev/shard";

#[derive(Deserialize)]
struct Entry {
    metadata: Meta,
    #[serde(default)]
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    holder_identity: String,
}

impl Entry {
    fn shard(&self) -> Option<Shard> {
        let annotations = &self.metadata.annotations;
        annotations.get(SHARD_ANNOTATION)?.parse().ok()
    }
}

/// The name of a shard's Lease. That of a pool's node ends in a digit, so it is never this.
pub fn shard_lease(fleet: &str, shard: Shard) -> String {
    let (index, count) = (shard.index(), shard.count());
    format!("{fleet}.{index}-of-{count}.fauxlet-shard")
}

fn target(fleet: &str, shard: Shard) -> Target {
    LEASES
        .within(lease::NAMESPACE)
        .named(&shard_lease(fleet, shard))
}

impl Cluster {
    /// What a shard last wrote on the roll. Anyone who may write Leases may have changed it.
    pub async fn roll_entry(&self, fleet: &str, shard: Shard) -> Result<Option<String>, Error> {
        let entry = self.entry(fleet, shard).await?;
        Ok(entry.map(|entry| entry.spec.holder_identity))
    }

    /// Writes a shard's entry, or renews it.
    pub async fn sign_roll(&self, fleet: &str, shard: Shard, text: &str) -> Result<(), Error> {
        let mut lease = json!({
            "metadata": {
                "name": shard_lease(fleet, shard),
                "labels": {FLEET_LABEL: fleet},
                "annotations": {SHARD_ANNOTATION: shard.to_string()},
            },
            "spec": {
                "holderIdentity": text,
                "leaseDurationSeconds": DURATION.as_secs(),
                "renewTime": MicroTime(Timestamp::now()),
            },
        });
        let call = match self.entry(fleet, shard).await? {
            Some(Entry { metadata, .. }) => {
                lease["metadata"]["resourceVersion"] = json!(metadata.resource_version.to_string());
                target(fleet, shard).put(lease.to_string())
            }
            None => LEASES.within(lease::NAMESPACE).post(lease.to_string()),
        };
        let written = self.shared.writer.send(Class::Lease, call).await;
        written
            .map(drop)
            .map_err(Error::during(format!("write the Lease of shard {shard}")))
    }

    /// Removes a shard's entry.
    pub async fn leave_roll(&self, fleet: &str, shard: Shard) -> Result<(), Error> {
        let Some(Entry { metadata, .. }) = self.entry(fleet, shard).await? else {
            return Ok(());
        };
        let call = target(fleet, shard).delete(&metadata.uid);
        found(self.shared.writer.send(Class::Lease, call).await)
            .map(drop)
            .map_err(Error::during(format!("delete the Lease of shard {shard}")))
    }

    /// Every shard on the roll, and whether it lives. That shows by its Lease being renewed, which
    /// takes some seconds to see but needs no two clocks to agree.
    pub async fn call_roll(&self, fleet: &str) -> Result<Vec<(Shard, bool)>, Error> {
        let (first, began) = (self.versions(fleet).await?, tokio::time::Instant::now());
        let mut last = first.clone();
        let lives = |(name, now): (&String, &(Shard, u64))| first.get(name) != Some(now);
        while !last.iter().all(lives) && began.elapsed() < DURATION {
            tokio::time::sleep(SIGN_INTERVAL).await;
            last = self.versions(fleet).await?;
        }
        let verdicts = last.iter().map(|(name, now)| (now.0, lives((name, now))));
        Ok(verdicts.collect())
    }

    /// The shard and the resource version of each Lease, by its name.
    async fn versions(&self, fleet: &str) -> Result<BTreeMap<String, (Shard, u64)>, Error> {
        let mut versions = BTreeMap::new();
        let take = |page: &Page| {
            versions.extend(page.bodies().flat_map(parse::<Entry>).filter_map(|entry| {
                let version = (entry.shard()?, entry.metadata.resource_version);
                Some((entry.metadata.name.into(), version))
            }));
        };
        let labelled = LEASES.within(lease::NAMESPACE);
        let labelled = labelled.with("labelSelector", &format!("{FLEET_LABEL}={fleet}"));
        let listed = list(&self.shared.writer, labelled, take).await;
        listed.map_err(Error::during("list the Leases of shards"))?;
        Ok(versions)
    }

    async fn entry(&self, fleet: &str, shard: Shard) -> Result<Option<Entry>, Error> {
        let get = target(fleet, shard).get();
        found(self.shared.writer.send(Class::Lease, get).await)
            .and_then(|body| body.as_deref().map(parse).transpose())
            .map_err(Error::during(format!("read the Lease of shard {shard}")))
    }
}
