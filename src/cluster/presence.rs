//! Each fauxlet's sign of life: a Lease of its own, which names the nodes that it wants.
//!
//! It passes no node's gate, waits for no turn and does not back off, so neither a fault nor a load silences it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::Shard;
use fauxlet_model::api::{ApiError, FLEET_LABEL, Meta, OWNER_ANNOTATION, Player};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;
use tokio::time::sleep;

use super::call::{LEASES, Target, found, parse, peek_version};
use super::watch::{Page, list};
use super::writer::Writer;
use super::{Cluster, Error, lease};

const RENEWAL_INTERVAL: Duration = Duration::from_secs(2);
/// A fauxlet is gone if its Lease is the same at so many looks, a second apart. That needs no two
/// clocks to agree, and takes longer when the API server is slow.
const LOOKS: u64 = 10;
const LONG_DEAD_HOURS: i64 = 6;

/// The sizes of its pools, as JSON.
const POOLS_ANNOTATION: &str = "fauxlet.dev/pools";
/// Tells one process from the next, and its folder from a copy.
const PROCESS_ANNOTATION: &str = "fauxlet.dev/process";

/// A Lease with a fleet's label: that of a fauxlet, or of a node that one has adopted.
#[derive(Clone, Deserialize)]
pub struct FleetLease {
    pub metadata: Meta,
    #[serde(default)]
    spec: Spec,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    holder_identity: String,
    renew_time: Option<Timestamp>,
}

impl FleetLease {
    pub fn fleet(&self) -> &str {
        self.metadata
            .labels
            .get(FLEET_LABEL)
            .map_or("", |name| name)
    }

    /// The size of each pool of its fauxlet.
    pub fn pools(&self) -> BTreeMap<String, u32> {
        let pools = self.metadata.annotations.get(POOLS_ANNOTATION);
        pools
            .and_then(|text| serde_json::from_str(text).ok())
            .unwrap_or_default()
    }

    /// Whether it is that of a fauxlet which was killed hours ago. One that lives would write it again.
    pub fn is_long_dead(&self) -> bool {
        let age = self
            .spec
            .renew_time
            .map(|time| Timestamp::now().duration_since(time));
        self.process().is_some() && age.is_some_and(|age| age.as_hours() >= LONG_DEAD_HOURS)
    }

    fn process(&self) -> Option<&str> {
        self.metadata
            .annotations
            .get(PROCESS_ANNOTATION)
            .map(String::as_str)
    }
}

/// The name of a pool's node ends in a digit, so it is never this.
fn lease_name(fleet: &str, player: &Player) -> String {
    match player.shard {
        Some(shard) => format!(
            "{fleet}.{}-of-{}.fauxlet-shard",
            shard.index(),
            shard.count()
        ),
        None => format!("{fleet}.{}.fauxlet", player.id),
    }
}

async fn get(writer: &Writer, target: Target) -> Result<Option<FleetLease>, Error> {
    found(writer.probe(target.get()).await)
        .and_then(|body| body.as_deref().map(parse).transpose())
        .map_err(Error::during("read a Lease"))
}

impl Cluster {
    /// The Leases of one fleet, or of all.
    pub async fn fleet_leases(&self, fleet: Option<&str>) -> Result<Vec<FleetLease>, Error> {
        let mut leases = Vec::new();
        let selector = fleet.map_or(FLEET_LABEL.to_owned(), |name| {
            format!("{FLEET_LABEL}={name}")
        });
        let labelled = LEASES
            .within(lease::NAMESPACE)
            .with("labelSelector", &selector);
        let take = |page: &Page| leases.extend(page.bodies().flat_map(parse::<FleetLease>));
        let listed = list(&self.shared.writer, labelled, take).await;
        listed.map_err(Error::during("list the Leases of fleets"))?;
        Ok(leases)
    }

    /// The Lease of this fauxlet, if it has one. It may be that of a process that was killed.
    pub async fn lease_of(
        &self,
        fleet: &str,
        player: &Player,
    ) -> Result<Option<FleetLease>, Error> {
        let lease = get(
            &self.shared.writer,
            lease::target(&lease_name(fleet, player)),
        )
        .await?;
        Ok(lease.filter(|lease| Player::of(&lease.metadata).as_ref() == Some(player)))
    }

    pub async fn node_lease(&self, node: &str) -> Result<Option<FleetLease>, Error> {
        get(&self.shared.writer, lease::target(node)).await
    }

    /// The next version of a fauxlet's Lease, or none if that fauxlet is gone.
    pub async fn renewal_of(&self, known: &FleetLease) -> Result<Option<FleetLease>, Error> {
        for _ in 0..LOOKS {
            sleep(Duration::from_secs(1)).await;
            match get(&self.shared.writer, lease::target(&known.metadata.name)).await? {
                Some(now) if now.metadata.resource_version == known.metadata.resource_version => {}
                changed => return Ok(changed),
            }
        }
        Ok(None)
    }

    /// Deletes a Lease, unless it has changed since it was read.
    pub async fn delete_lease(
        &self,
        FleetLease { metadata, .. }: &FleetLease,
    ) -> Result<(), Error> {
        let delete = lease::target(&metadata.name).delete_version(metadata.resource_version);
        match self.shared.writer.probe(delete).await {
            Err(error) if !error.is_not_found() && !error.is_conflict() => {
                Err(Error::during(format!("delete the Lease {}", metadata.name))(error))
            }
            _ => Ok(()),
        }
    }

    /// What a shard says of how to reach it. Anyone who may write Leases may have changed that.
    pub async fn peer_info_of(&self, fleet: &str, shard: Shard) -> Result<Option<String>, Error> {
        let player = Player {
            shard: Some(shard),
            ..Player::default()
        };
        let lease = get(
            &self.shared.writer,
            lease::target(&lease_name(fleet, &player)),
        )
        .await?;
        Ok(lease.map(|lease| lease.spec.holder_identity))
    }
}

/// The Lease of this process.
pub struct Presence {
    cluster: Cluster,
    fleet: String,
    player: Arc<Player>,
    name: String,
    /// The folder's identity on its disk, a space, and a random number.
    process: String,
    info: String,
    pools: Mutex<BTreeMap<String, u32>>,
    /// The Lease's version while it is held. It is locked for the whole of a write.
    version: tokio::sync::Mutex<Option<u64>>,
}

impl Presence {
    /// Writes the Lease, unless another process is renewing it. None can be if this one `is_alone`
    /// in the cluster, or if that had the same `folder`, which this one has locked.
    pub async fn begin(
        cluster: &Cluster,
        (fleet, player): (&str, &Arc<Player>),
        folder: &str,
        info: Option<String>,
        is_alone: bool,
    ) -> Result<Self, Error> {
        let presence = Self {
            cluster: cluster.clone(),
            fleet: fleet.to_owned(),
            player: player.clone(),
            name: lease_name(fleet, player),
            process: format!("{folder} {:x}", fastrand::u64(..)),
            info: info.unwrap_or_else(|| player.id.clone()),
            pools: Mutex::default(),
            version: Default::default(),
        };
        let has_this_folder = |lease: &FleetLease| {
            let its_folder = lease.process().and_then(|text| text.split(' ').next());
            its_folder == Some(folder)
                && Player::of(&lease.metadata).is_some_and(|it| it.id == player.id)
        };
        let mut tries = 0;
        let version = loop {
            let earlier = presence.read().await?;
            if let Some(lease) = earlier
                .as_ref()
                .filter(|it| !is_alone && !has_this_folder(it))
                && cluster.renewal_of(lease).await?.is_some()
            {
                return Err(presence.twin());
            }
            tries += 1;
            match presence
                .write(earlier.map(|it| it.metadata.resource_version))
                .await
            {
                // A new API server makes the namespace a moment after it has begun to serve.
                Err(error) if tries < 100 && matches!(error.code, Some(404 | 409 | 429)) => {
                    sleep(Duration::from_millis(100)).await;
                }
                written => {
                    break written.map_err(Error::during("write the Lease of this fauxlet"))?;
                }
            }
        };
        *presence.version.lock().await = Some(version);
        Ok(presence)
    }

    pub fn is_own(&self, lease: &FleetLease) -> bool {
        lease.metadata.name == self.name
    }

    /// Says how many nodes it wants of these pools. If that fails, the next renewal says it.
    pub async fn announce(
        &self,
        sizes: impl IntoIterator<Item = (&str, u32)>,
    ) -> Result<(), Error> {
        self.set_sizes(sizes);
        self.renew().await
    }

    /// The same with the next renewal.
    pub fn set_sizes<'a>(&self, sizes: impl IntoIterator<Item = (&'a str, u32)>) {
        let mut pools = self.pools.lock();
        pools.extend(
            sizes
                .into_iter()
                .map(|(pool, count)| (pool.to_owned(), count)),
        );
        pools.retain(|_, count| *count > 0);
    }

    /// Renews the Lease until another process has taken it, as one may while this one is suspended.
    pub async fn keep(&self) -> Error {
        loop {
            sleep(RENEWAL_INTERVAL).await;
            match self.renew().await {
                Err(twin @ Error::Twin(_)) => return twin,
                Err(error) => tracing::debug!("{error}"),
                Ok(()) => {}
            }
        }
    }

    /// Deletes the Lease. One that stays only delays whoever wants these nodes next.
    pub async fn end(&self) -> Result<(), Error> {
        self.version.lock().await.take();
        match self.read().await? {
            Some(lease) if lease.process() == Some(&self.process) => {
                self.cluster.delete_lease(&lease).await
            }
            _ => Ok(()),
        }
    }

    async fn renew(&self) -> Result<(), Error> {
        let mut held = self.version.lock().await;
        let Some(version) = &mut *held else {
            return Ok(());
        };
        let written = match self.write(Some(*version)).await {
            Err(error) if error.is_conflict() || error.is_not_found() => {
                let now = self.read().await?;
                let process = now.as_ref().and_then(FleetLease::process);
                if process.is_some_and(|process| process != self.process) {
                    return Err(self.twin());
                }
                self.write(now.map(|it| it.metadata.resource_version)).await
            }
            written => written,
        };
        *version = written.map_err(Error::during("renew the Lease of this fauxlet"))?;
        Ok(())
    }

    async fn read(&self) -> Result<Option<FleetLease>, Error> {
        get(&self.cluster.shared.writer, lease::target(&self.name)).await
    }

    /// Replaces this version of the Lease, or creates it, and returns the new version.
    async fn write(&self, version: Option<u64>) -> Result<u64, ApiError> {
        let lease = json!({
            "metadata": {
                "name": self.name,
                "resourceVersion": version.map(|version| version.to_string()),
                "labels": {FLEET_LABEL: self.fleet},
                "annotations": {
                    OWNER_ANNOTATION: self.player.to_string(),
                    PROCESS_ANNOTATION: self.process,
                    POOLS_ANNOTATION: json!(*self.pools.lock()).to_string(),
                },
            },
            "spec": {
                "holderIdentity": self.info,
                "leaseDurationSeconds": LOOKS,
                "renewTime": MicroTime(Timestamp::now()),
            },
        });
        let call = match version {
            Some(_) => lease::target(&self.name).put(lease.to_string()),
            None => LEASES.within(lease::NAMESPACE).post(lease.to_string()),
        };
        let written = self.cluster.shared.writer.send_sign_of_life(call).await?;
        Ok(peek_version(&written).unwrap_or_default())
    }

    fn twin(&self) -> Error {
        let fleet = &self.fleet;
        Error::Twin(match self.player.shard {
            Some(shard) => format!(
                "shard {shard} of the fleet {fleet}; stop it, or choose another --shard or --name"
            ),
            None => format!(
                "the fleet {fleet} from a copy of this folder; stop it, or choose another --dir"
            ),
        })
    }
}
