//! Lets in the callers that a kubelet would. See `server/auth.go`.

use std::collections::HashMap;
use std::hash::Hash;
use std::time::Duration;

use http::HeaderMap;
use parking_lot::Mutex;
use ring::digest::{SHA256, digest};
use tokio::time::Instant;

use crate::cluster::{Cluster, Error, NodeAccess, User};

/// How long a kubelet keeps each kind of answer.
const TOKEN_TIME: Duration = Duration::from_secs(120);
const ALLOWED_TIME: Duration = Duration::from_secs(300);
const DENIED_TIME: Duration = Duration::from_secs(30);
const CACHE_ENTRIES: usize = 1024;

pub struct Access {
    cluster: Cluster,
    /// By the token's hash.
    users: Cache<Vec<u8>, Option<User>>,
    verdicts: Cache<NodeAccess, bool>,
}

impl Access {
    pub fn new(cluster: Cluster) -> Self {
        Self {
            cluster,
            users: Cache(Mutex::default()),
            verdicts: Cache(Mutex::default()),
        }
    }

    /// The user behind a request's bearer token.
    pub async fn bearer(&self, headers: &HeaderMap) -> Result<Option<User>, Error> {
        let header = headers.get(http::header::AUTHORIZATION);
        let words = header.and_then(|value| value.to_str().ok()?.trim().split_once(' '));
        let Some((_, token)) = words.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        else {
            return Ok(None);
        };
        let key = digest(&SHA256, token.as_bytes()).as_ref().to_vec();
        if let Some(user) = self.users.get(&key) {
            return Ok(user);
        }
        let user = self.cluster.review_token(token).await?;
        self.users.put(key, user.clone(), TOKEN_TIME);
        Ok(user)
    }

    /// Asks about all Nodes first, so that a scraper costs one review and not one for each node.
    pub async fn allows(&self, access: &NodeAccess) -> Result<bool, Error> {
        let everywhere = NodeAccess {
            node: String::new(),
            ..access.clone()
        };
        Ok(self.verdict(&everywhere).await? || self.verdict(access).await?)
    }

    async fn verdict(&self, access: &NodeAccess) -> Result<bool, Error> {
        if let Some(allowed) = self.verdicts.get(access) {
            return Ok(allowed);
        }
        let allowed = self.cluster.review_access(access).await?;
        let time = if allowed { ALLOWED_TIME } else { DENIED_TIME };
        self.verdicts.put(access.clone(), allowed, time);
        Ok(allowed)
    }
}

/// Values with the times at which they expire. When it is full, it starts over.
struct Cache<K, V>(Mutex<HashMap<K, (Instant, V)>>);

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    fn get(&self, key: &K) -> Option<V> {
        let entries = self.0.lock();
        let (end, value) = entries.get(key)?;
        (Instant::now() < *end).then(|| value.clone())
    }

    fn put(&self, key: K, value: V, time: Duration) {
        let mut entries = self.0.lock();
        if entries.len() >= CACHE_ENTRIES {
            entries.clear();
        }
        entries.insert(key, (Instant::now() + time, value));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn answers_expire_and_are_bounded() {
        let cache = Cache(Mutex::default());
        (0..=CACHE_ENTRIES).for_each(|key| cache.put(key, true, DENIED_TIME));
        assert!(cache.0.lock().len() <= CACHE_ENTRIES);
        assert_eq!(cache.get(&CACHE_ENTRIES), Some(true));
        tokio::time::advance(DENIED_TIME).await;
        assert_eq!(cache.get(&CACHE_ENTRIES), None);
    }
}
