//! Changes a pool on all shards.

use fauxlet_formats::{Pool, Tree};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Call, Shards, to_its_end, unanimous, unavailable};
use crate::fleet::{Refusal, RefusalKind, Running};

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

impl Shards {
    /// Makes the change if every shard would, and says whether the pool is new.
    pub async fn change_pool(self, name: String, change: Change) -> Result<bool, Refusal> {
        to_its_end(async move {
            let check = Call::CheckPool(name.clone(), change.clone());
            let mut answers = self.ask_all(&check).await;
            for (shard, answer) in &mut answers {
                if let Err(refusal) = answer
                    && refusal.kind != RefusalKind::Unavailable
                {
                    refusal.message += &format!(" (on shard {shard})");
                }
            }
            let is_new = !unanimous::<bool>(answers)?.contains(&true);
            if is_new && matches!(change, Change::Delete) {
                self.fleet.pool(&name)?;
            }
            let made = self.ask_all(&Call::ChangePool(name, change)).await;
            unanimous::<IgnoredAny>(made).map_err(|refusal| {
                unavailable(format!(
                    "only some shards have made the change, so send it again: {refusal}"
                ))
            })?;
            Ok(is_new)
        })
        .await
    }
}
