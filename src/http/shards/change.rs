//! A change of a pool, as one shard checks and makes it.

use fauxlet_formats::{Pool, Tree};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::unavailable;
use crate::fleet::{Refusal, Running};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Change {
    /// The body of a request. Each shard reads it as one, so no `command` plugin gets through.
    Put(Value),
    Scale(u32),
    Delete,
}

impl Change {
    /// The pool as this would leave it.
    fn outcome(&self, fleet: &Running, name: &str) -> Result<Option<Pool>, Refusal> {
        Ok(match self {
            Self::Put(body) => {
                let pool = Pool::of_request(name, &Tree::from(body));
                Some(pool.map_err(unavailable)?)
            }
            Self::Scale(count) => Some(Pool {
                count: *count,
                ..Pool::clone(&*fleet.pool(name)?)
            }),
            Self::Delete => None,
        })
    }

    /// Whether this shard would make the change, and if so whether it has the pool now.
    pub(super) fn check(&self, fleet: &Running, name: &str) -> Result<bool, Refusal> {
        if let Some(pool) = self.outcome(fleet, name)? {
            fleet.check_pool(pool)?;
        }
        Ok(fleet.pool(name).is_ok())
    }

    pub(super) async fn make(&self, fleet: &Running, name: &str) -> Result<(), Refusal> {
        match self.outcome(fleet, name)? {
            Some(pool) => fleet.put_pool(pool).await.map(drop),
            // A shard that started without its folder lacks the pools that were added before.
            None if fleet.pool(name).is_err() => Ok(()),
            None => fleet.delete_pool(name).await,
        }
    }
}
