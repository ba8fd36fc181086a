//! How the shards of a fleet find and call each other.

mod peer_info;
mod wire;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use fauxlet_formats::Shard;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::timeout;

use self::peer_info::{PeerInfo, Seal};
use self::wire::PeerError;
use super::RefusalKind::Unavailable;
use super::{Error, Refusal};
use crate::cluster::Cluster;

pub use self::wire::{PEER_BODY_BYTES, PEER_PATH};

/// How long a shard has to answer a call that makes it wait for nothing.
pub const PROMPT: Duration = Duration::from_secs(20);

/// A process's place in a fleet that several share.
#[derive(Clone, Debug)]
pub struct Membership {
    /// The part of the fleet to play.
    pub shard: Shard,
    /// Where the others reach its API. An unspecified IP stands for the one that leads to the cluster.
    pub address: SocketAddr,
    /// The API's token, which all shards share.
    pub token: Option<String>,
}

/// The other shards of a fleet.
pub struct Peers {
    cluster: Cluster,
    fleet: String,
    seal: Seal,
    own: PeerInfo,
    /// By index, as last read from the cluster.
    infos: Mutex<BTreeMap<u32, PeerInfo>>,
    /// Held while this shard is accepting a fault for the fleet.
    pub admission: tokio::sync::Mutex<()>,
}

impl Peers {
    pub(super) async fn new(
        cluster: &Cluster,
        fleet: &str,
        member: &Membership,
    ) -> Result<Self, Error> {
        let (shard, mut address) = (member.shard, member.address);
        if address.ip().is_unspecified() {
            let advice = "cannot tell this machine's address; give it with --advertise";
            let ip = wire::address_towards(cluster.server()).await;
            address.set_ip(ip.ok_or_else(|| Error::Environment(advice.to_owned()))?);
        }
        Ok(Self {
            cluster: cluster.clone(),
            fleet: fleet.to_owned(),
            seal: Seal::new(fleet, member.token.as_deref()),
            own: PeerInfo {
                shard,
                address,
                nonce: fastrand::u64(..),
            },
            infos: Mutex::default(),
            admission: Default::default(),
        })
    }

    /// What this shard's Lease tells the others.
    pub(super) fn info(&self) -> String {
        self.seal.write(self.own)
    }

    /// The shard of this process.
    pub fn own(&self) -> Shard {
        self.own.shard
    }

    /// Whether a call that carries this key comes from another shard.
    pub fn admits(&self, key: &str) -> bool {
        self.seal.is_key(self.own, key)
    }

    /// Calls a shard, and returns its answer or its refusal.
    pub async fn call<T: DeserializeOwned>(
        &self,
        shard: Shard,
        call: &Value,
        limit: Duration,
    ) -> Result<T, Refusal> {
        let answer = timeout(limit, self.post(shard, call)).await;
        let answer = answer.unwrap_or_else(|_| Err(format!("no answer within {limit:?}")));
        let read = answer.and_then(|body| {
            let unreadable = |error| format!("it may be another release of fauxlet: {error}");
            serde_json::from_slice::<Result<T, Refusal>>(&body).map_err(unreadable)
        });
        read.unwrap_or_else(|why| {
            let message = format!("cannot reach shard {shard}: {why}");
            Err(Refusal::new(Unavailable, "", message))
        })
    }

    async fn post(&self, shard: Shard, call: &Value) -> Result<bytes::Bytes, String> {
        let known = self.infos.lock().get(&shard.index()).copied();
        if let Some(info) = known {
            match self.send(info, call).await {
                Ok(body) => return Ok(body),
                Err(PeerError::Lost(why)) => return Err(why),
                Err(PeerError::NotThere(_)) => self.infos.lock().remove(&shard.index()),
            };
        }
        let entry = self.cluster.peer_info_of(&self.fleet, shard).await;
        let entry = entry.map_err(|error| error.to_string())?;
        let info = self.seal.read(shard, &entry.ok_or("it is not running")?)?;
        self.infos.lock().insert(shard.index(), info);
        let answer = self.send(info, call).await;
        answer.map_err(|(PeerError::NotThere(why) | PeerError::Lost(why))| why)
    }

    async fn send(&self, info: PeerInfo, call: &Value) -> Result<bytes::Bytes, PeerError> {
        wire::post(info.address, &self.seal.key(info), call.to_string()).await
    }
}
