//! How the shards of a fleet find and call each other.

mod card;
mod wire;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::{sleep, timeout};

use self::card::{Card, Seal};
use self::wire::Failure;
pub use self::wire::{PEER_BODY_BYTES, PEER_PATH};
use super::RefusalKind::Unavailable;
use super::{Error, Refusal};
use crate::cluster::{Cluster, SIGN_INTERVAL};
use crate::config::Shard;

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
    own: Card,
    /// By index, as last read from the cluster.
    cards: Mutex<BTreeMap<u32, Card>>,
    /// Held while this shard is accepting a fault for the fleet.
    pub admission: tokio::sync::Mutex<()>,
}

impl Peers {
    /// Enters this process on the roll, unless another that answers is playing its shard.
    pub(super) async fn join(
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
        let peers = Self {
            cluster: cluster.clone(),
            fleet: fleet.to_owned(),
            seal: Seal::new(fleet, member.token.as_deref()),
            own: Card {
                shard,
                address,
                nonce: fastrand::u64(..),
            },
            cards: Mutex::default(),
            admission: Default::default(),
        };
        let twin = peers.call::<Value>(shard, &Value::Null, PROMPT).await;
        if twin.is_ok() {
            return Err(Error::Environment(format!(
                "another fauxlet is playing shard {shard} of the fleet {fleet}; stop it, or choose another --shard or --name"
            )));
        }
        peers.sign().await?;
        Ok(peers)
    }

    /// The shard of this process.
    pub fn own(&self) -> Shard {
        self.own.shard
    }

    /// Whether a call that carries this key comes from another shard.
    pub fn admits(&self, key: &str) -> bool {
        self.seal.is_key(self.own, key)
    }

    /// Calls a shard, and returns its answer or its refusal. A null only asks whether it is there.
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
        let known = self.cards.lock().get(&shard.index()).copied();
        if let Some(card) = known {
            match self.send(card, call).await {
                Ok(body) => return Ok(body),
                Err(Failure::Lost(why)) => return Err(why),
                Err(Failure::NotThere(_)) => self.cards.lock().remove(&shard.index()),
            };
        }
        let entry = self.cluster.roll_entry(&self.fleet, shard).await;
        let entry = entry.map_err(|error| error.to_string())?;
        let card = self.seal.read(shard, &entry.ok_or("it is not running")?)?;
        self.cards.lock().insert(shard.index(), card);
        let answer = self.send(card, call).await;
        answer.map_err(|(Failure::NotThere(why) | Failure::Lost(why))| why)
    }

    async fn send(&self, card: Card, call: &Value) -> Result<bytes::Bytes, Failure> {
        wire::post(card.address, &self.seal.key(card), call.to_string()).await
    }

    async fn sign(&self) -> Result<(), Error> {
        let text = self.seal.write(self.own);
        let signed = self.cluster.sign_roll(&self.fleet, self.own(), &text);
        Ok(signed.await?)
    }

    /// Shows `fauxlet clean` that this shard lives, and puts back an entry that was changed.
    pub(super) async fn keep_signing(&self) {
        loop {
            sleep(SIGN_INTERVAL).await;
            if let Err(error) = self.sign().await {
                tracing::debug!("{error}");
            }
        }
    }

    /// Takes this process off the roll. An entry that stays does no harm.
    pub(super) async fn leave(&self) {
        let left = timeout(PROMPT, self.cluster.leave_roll(&self.fleet, self.own())).await;
        if let Ok(Err(error)) = left {
            tracing::warn!("{error}");
        }
    }
}
