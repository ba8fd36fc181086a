//! Answers for a whole fleet of which this process is one shard, by asking the others.

mod call;
mod change;
mod faults;
mod nodes;
mod overview;
mod pools;

use std::sync::Arc;

use fauxlet_formats::Shard;
use futures::future::join_all;
use serde::de::DeserializeOwned;
use serde_json::json;

use self::call::Call;
use crate::fleet::{Peers, Refusal, RefusalKind, Running};

pub use self::call::serve_peer;
pub use self::change::Change;

/// All shards of a fleet, this one among them.
pub struct Shards {
    fleet: Arc<Running>,
    peers: Arc<Peers>,
}

/// What each shard that was asked has said.
type Answers<T> = Vec<(Shard, Result<T, Refusal>)>;

impl Shards {
    /// None if the fleet is not split.
    pub fn of(fleet: &Arc<Running>) -> Option<Self> {
        Some(Self {
            peers: fleet.peers()?,
            fleet: fleet.clone(),
        })
    }

    fn owner(&self, node: &str) -> Shard {
        self.peers.own().owner(node)
    }

    async fn ask<T: DeserializeOwned>(&self, shard: Shard, call: &Call) -> Result<T, Refusal> {
        if shard != self.peers.own() {
            return self.peers.call(shard, &json!(call), call.limit()).await;
        }
        serde_json::from_value(call.answer(&self.fleet).await?).map_err(unavailable)
    }

    async fn ask_each<T: DeserializeOwned>(&self, shards: &[Shard], call: &Call) -> Answers<T> {
        let answers = join_all(shards.iter().map(|shard| self.ask(*shard, call))).await;
        shards.iter().copied().zip(answers).collect()
    }

    async fn ask_all<T: DeserializeOwned>(&self, call: &Call) -> Answers<T> {
        let all: Vec<_> = self.peers.own().all().collect();
        self.ask_each(&all, call).await
    }
}

/// Every answer, or the first refusal.
fn unanimous<T>(answers: Answers<T>) -> Result<Vec<T>, Refusal> {
    answers.into_iter().map(|(_, answer)| answer).collect()
}

fn unavailable(cause: impl ToString) -> Refusal {
    Refusal::new(RefusalKind::Unavailable, "", cause)
}

/// Runs a change in a task of its own, so that a caller who gives up leaves none half made.
async fn to_its_end<T: Send + 'static>(
    change: impl Future<Output = Result<T, Refusal>> + Send + 'static,
) -> Result<T, Refusal> {
    tokio::spawn(change).await.map_err(unavailable)?
}
