//! Adds, scales and removes pools.

use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::{Pool, Transport};

use super::RefusalKind::{Conflict, Unavailable};
use super::checks::Growth;
use super::journal::Entry;
use super::nodes::{Member, join_nodes};
use super::open_files;
use super::running::Core;
use super::saved::Saved;
use super::{Error, Refusal, Running, kind, removal};
use crate::host;

/// The pause between attempts to remove nodes from a cluster that does not answer.
const SWEEP_INTERVAL: Duration = Duration::from_secs(5);

/// How long a growing pool waits to hear from the cluster whether its new names are free.
const CLAIM_TIME: Duration = Duration::from_secs(20);

enum Change {
    Put(Box<Pool>),
    Scale(u32),
    Delete,
}

impl Running {
    /// Every pool, by name.
    pub fn pools(&self) -> Vec<Arc<Pool>> {
        let roster = self.core.roster.read();
        roster
            .groups
            .values()
            .map(|group| group.pool.clone())
            .collect()
    }

    /// One pool.
    pub fn pool(&self, name: &str) -> Result<Arc<Pool>, Refusal> {
        Ok(self.core.roster.read().group(name)?.pool.clone())
    }

    /// Adds a pool, and says whether it is new. One that exists may differ only in its `count`.
    pub async fn put_pool(&self, pool: Pool) -> Result<bool, Refusal> {
        self.change(pool.name.clone(), Change::Put(Box::new(pool)))
            .await
    }

    /// Whether [`Self::put_pool`] would take this pool now.
    pub fn check_pool(&self, pool: Pool) -> Result<(), Refusal> {
        let before = self.pool(&pool.name);
        let size = before.as_ref().map_or(0, |pool| pool.count);
        match wanted(Change::Put(Box::new(pool)), before)? {
            Some(pool) => self.core.check_growth(&pool, size).map(drop),
            None => Ok(()),
        }
    }

    /// Adds nodes, which are starting when this returns, or removes the last ones with their
    /// pods and folders.
    pub async fn scale(&self, pool: &str, count: u32) -> Result<(), Refusal> {
        self.change(pool.to_owned(), Change::Scale(count))
            .await
            .map(drop)
    }

    /// Removes a pool and its nodes.
    pub async fn delete_pool(&self, pool: &str) -> Result<(), Refusal> {
        self.change(pool.to_owned(), Change::Delete).await.map(drop)
    }

    /// In a task of its own, so that a caller who gives up leaves no change half made.
    async fn change(&self, name: String, change: Change) -> Result<bool, Refusal> {
        let core = self.core.clone();
        let task = tokio::spawn(async move {
            let mut saved = core.saved.lock().await;
            let outcome = core.change(&name, change, &mut saved).await;
            let size = core
                .roster
                .read()
                .group(&name)
                .map_or(0, |it| it.pool.count);
            core.ownership.presence.set_sizes([(&*name, size)]);
            outcome
        });
        task.await.map_err(|_| Refusal::stopping())?
    }
}

impl Core {
    async fn change(&self, name: &str, change: Change, saved: &mut Saved) -> Result<bool, Refusal> {
        if self.stopping.is_cancelled() {
            return Err(Refusal::stopping());
        }
        let before = self
            .roster
            .read()
            .group(name)
            .map(|group| group.pool.clone());
        let (is_new, size) = (
            before.is_err(),
            before.as_ref().map_or(0, |pool| pool.count),
        );
        let wanted = wanted(change, before)?.map(Arc::new);
        if wanted.is_none() && self.adoption.borrow_from(name) {
            let message = format!(
                "the pool {name} lends its settings to adopted nodes; scale it to 0 instead"
            );
            return Err(Refusal::new(Conflict, "name", message));
        }
        if let Some(pool) = &wanted {
            self.free_names(pool, size, saved).await?;
        }
        let mut next = saved.clone();
        next.resize(name, wanted.as_ref().map(|pool| pool.count));
        let joined = match &wanted {
            Some(pool) if is_new || pool.count > size => {
                if is_new {
                    next.define(name, serde_json::to_value(pool).ok());
                }
                self.grow(pool, size, saved, &next).await?
            }
            _ => self.folder.save(&next).map(|()| Vec::new())?,
        };
        *saved = next;
        self.journal.record(match &wanted {
            Some(pool) if is_new => Entry::new(
                "pool-added",
                format!("the pool {name} is added with {} nodes", pool.count),
            ),
            Some(pool) => Entry::new(
                "pool-scaled",
                format!("the pool {name} goes from {size} to {} nodes", pool.count),
            ),
            None => Entry::new("pool-removed", format!("the pool {name} is removed")),
        });
        let left = self.roster.write().regroup(name, wanted, joined);
        join_nodes(left.iter().map(|member| member.stop())).await;
        if !left.is_empty()
            && let Err(error) = self.sweep(saved).await
        {
            self.warn(
                "removal-delayed",
                format!("cannot remove the nodes of {name} yet: {error}"),
            );
        }
        Ok(is_new)
    }

    /// Finishes the removal of earlier nodes with the names from index `from` on. A new node would
    /// take over the Node and the pods of such a one, without its folder.
    async fn free_names(&self, pool: &Pool, from: u32, saved: &mut Saved) -> Result<(), Refusal> {
        let taken = |saved: &Saved| {
            let mut names = (from..pool.count).map(|index| pool.node_name(index));
            names.find(|name| saved.leaving.contains(name))
        };
        if taken(saved).is_none() {
            return Ok(());
        }
        let swept = self.sweep(saved).await;
        match (taken(saved), swept) {
            (None, _) => Ok(()),
            (Some(_), Ok(())) => Err(Refusal::stopping()),
            (Some(name), Err(error)) => {
                let message = format!("the earlier {name} has not left the cluster yet: {error}");
                Err(Refusal::new(Unavailable, "count", message))
            }
        }
    }

    /// Starts the nodes from index `from` on. If that fails, `saved` is still the truth.
    async fn grow(
        &self,
        pool: &Arc<Pool>,
        from: u32,
        saved: &mut Saved,
        next: &Saved,
    ) -> Result<Vec<Arc<Member>>, Refusal> {
        let in_memory = self.check_growth(pool, from)?;
        if !self.roster.read().groups.contains_key(&pool.name) {
            self.check_slices(pool).await?;
        }
        self.take_names(pool, from).await?;
        self.folder.save(next)?;
        let mut joined = Vec::new();
        let spawning = async {
            for member in self.spawn_nodes(pool, from, in_memory) {
                joined.push(member?);
                // Each makes folders, and the nodes that run must not wait for thousands.
                tokio::task::yield_now().await;
            }
            Ok(())
        };
        let Err(refusal) = spawning.await else {
            return Ok(joined);
        };
        join_nodes(joined.iter().map(|member| member.stop())).await;
        saved
            .leaving
            .extend(joined.iter().map(|member| member.name.to_string()));
        self.folder.save(saved)?;
        Err(refusal)
    }

    /// A pool also grows while the API server is away. Each node then finds out whether its name is free.
    async fn take_names(&self, pool: &Pool, from: u32) -> Result<(), Refusal> {
        let spans = [(&*pool.name, from..pool.count)];
        let others = self
            .roster
            .read()
            .groups
            .values()
            .filter(|it| it.pool.name != pool.name)
            .map(|it| it.pool.count)
            .sum::<u32>();
        let checked = async {
            let room = kind::check_room(&self.cluster, &self.name, others + pool.count).await;
            room.map_err(|it| Refusal::new(Conflict, "count", it))?;
            self.ownership.claim(&spans).await
        };
        match tokio::time::timeout(CLAIM_TIME, checked).await {
            Ok(Err(refusal)) if refusal.kind == Conflict => return Err(refusal),
            _ => {}
        }
        let indexes = self.own_indexes(pool, from);
        let names = Growth { pool, indexes }.names().collect();
        self.ownership.inherit(names, &self.folder, false).await
    }

    /// Checks the nodes from index `from` on, and says whether they have to be in memory.
    fn check_growth(&self, pool: &Pool, from: u32) -> Result<bool, Refusal> {
        self.check_limits(pool)?;
        if !self.roster.read().groups.contains_key(&pool.name) {
            self.check_lease_interval(pool)?;
        }
        let indexes = self.own_indexes(pool, from);
        Ok(self.admit(&[Growth { pool, indexes }])?.contains(&true))
    }

    /// The indexes of a pool's nodes that this shard plays, from `from` on.
    pub fn own_indexes(&self, pool: &Pool, from: u32) -> Vec<u32> {
        let own = |index: &u32| self.shard.owns(&pool.node_name(*index));
        (from..pool.count).filter(own).collect()
    }

    /// Starts the nodes from index `from` on, each when it is asked for.
    pub fn spawn_nodes(
        &self,
        pool: &Arc<Pool>,
        from: u32,
        in_memory: bool,
    ) -> impl Iterator<Item = Result<Arc<Member>, Refusal>> {
        if in_memory && pool.transport == Transport::Auto && from < pool.count {
            let (first, last) = (pool.node_name(from), pool.node_name(pool.count - 1));
            let message = format!(
                "the open-file limit is too low for sockets on {first} to {last}, so they reach their \
                 plugins in memory and take no outside plugin; raise `ulimit -n` to change that"
            );
            self.warn("transport-memory", message);
        }
        self.own_indexes(pool, from).into_iter().map(move |index| {
            self.spawn_node(host::NodeSpec {
                name: pool.node_name(index),
                index,
                pool: pool.clone(),
                in_memory,
                adopted: None,
            })
        })
    }

    pub fn spawn_node(&self, spec: host::NodeSpec) -> Result<Arc<Member>, Refusal> {
        let handle = host::NodeHandle::spawn(&self.host, &spec).map_err(|error| {
            Refusal::new(Conflict, "", format!("cannot start {}: {error}", spec.name))
        })?;
        Ok(Arc::new(Member {
            open_files: open_files::of_node(
                &spec.pool,
                spec.in_memory,
                self.host.settings.has_default_class,
            ),
            name: spec.name.into(),
            index: spec.index,
            pool: spec.pool,
            in_memory: spec.in_memory,
            adopted: spec.adopted,
            handle,
            gone: Default::default(),
            faults: Default::default(),
            deletion: Default::default(),
        }))
    }

    /// Removes the nodes that have left from the cluster and from the disk.
    async fn sweep(&self, saved: &mut Saved) -> Result<(), Error> {
        saved.leaving.retain(|name| self.shard.owns(name));
        if saved.leaving.is_empty() {
            return Ok(());
        }
        let sweep = async {
            for name in &saved.leaving {
                self.folder.remove_node(name).await?;
            }
            removal::remove_nodes(
                &self.cluster,
                (&self.name, &self.ownership.player),
                &saved.leaving,
            )
            .await?;
            saved.leaving.clear();
            Ok(self.folder.save(saved)?)
        };
        self.stopping
            .run_until_cancelled(sweep)
            .await
            .unwrap_or(Ok(()))
    }

    /// Finishes the removals that an earlier start, or a cluster that was down, left undone.
    pub async fn keep_sweeping(&self) {
        loop {
            if let Err(error) = self.sweep(&mut *self.saved.lock().await).await {
                tracing::debug!("cannot remove nodes yet: {error}");
            }
            tokio::time::sleep(SWEEP_INTERVAL).await;
        }
    }
}

/// The pool as a change would leave it.
fn wanted(change: Change, before: Result<Arc<Pool>, Refusal>) -> Result<Option<Pool>, Refusal> {
    let resized = |pool: &Pool, count| Pool {
        count,
        ..pool.clone()
    };
    match change {
        Change::Delete => before.map(|_| None),
        Change::Scale(count) => before.map(|pool| Some(resized(&pool, count))),
        Change::Put(pool) => match before {
            Ok(before) if resized(&before, pool.count) != *pool => {
                let message = format!(
                    "the pool {} exists with other settings; send only `count` to scale it, or delete it first",
                    pool.name
                );
                Err(Refusal::new(Conflict, "name", message))
            }
            _ => Ok(Some(*pool)),
        },
    }
}
