//! Changes a pool on all shards.

use serde::de::IgnoredAny;

use super::change::Change;
use super::{Call, Shards, to_its_end, unanimous, unavailable};
use crate::fleet::{Refusal, RefusalKind};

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
