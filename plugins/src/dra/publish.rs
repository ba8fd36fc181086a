//! Keeps the API server's ResourceSlices equal to the driver's devices.

use std::convert::Infallible;
use std::time::Duration;

use tokio::sync::watch;

use super::objects::{self, Pool};
use super::{Api, ApiError, Config, DraDriver, Slice, View};
use crate::backoff::Backoff;
use crate::devices::Inventory;

/// How long the view may take to show a write. After that, the slice is taken to have been wiped
/// before the view saw it.
const ECHO_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) async fn run(driver: &DraDriver, api: &dyn Api) -> Infallible {
    ensure_class(&driver.config, api).await;
    let mut publisher = Publisher {
        config: &driver.config,
        published: &driver.published,
        api,
        view: api.view(),
        inventory: driver.devices.subscribe(),
        written: None,
    };
    let mut backoff = Backoff::default();
    loop {
        match publisher.reconcile().await {
            Ok(Outcome::NothingToDo) => {
                backoff = Backoff::default();
                publisher.changed().await;
            }
            Ok(Outcome::Wrote) => {
                // Whoever found the driver without slices may have removed its class.
                ensure_class(&driver.config, api).await;
                let _ = tokio::time::timeout(ECHO_TIMEOUT, publisher.changed()).await;
                // Writes that do not settle things must not follow each other at full speed.
                if !publisher.is_current() {
                    backoff.pause().await;
                }
            }
            Err(error) => {
                retry(&driver.config, "ResourceSlices", error, &mut backoff).await;
            }
        }
    }
}

async fn ensure_class(config: &Config, api: &dyn Api) {
    let mut backoff = Backoff::default();
    for class in &config.classes {
        let body = || objects::class(config, class).to_string();
        while let Err(error) = api.ensure_class(&class.name, body()).await {
            retry(config, "the DeviceClass", error, &mut backoff).await;
        }
    }
}

/// Only the first failure in a row is a warning, since an outage fails every node again and again.
async fn retry(config: &Config, what: &str, error: ApiError, backoff: &mut Backoff) {
    let (node, driver) = (&config.node, &config.name);
    if backoff.is_fresh() {
        tracing::warn!(node, driver, "cannot publish {what}, will retry: {error}");
    } else {
        tracing::debug!(node, driver, "still cannot publish {what}: {error}");
    }
    backoff.pause().await;
}

enum Outcome {
    NothingToDo,
    Wrote,
}

struct Publisher<'a> {
    config: &'a Config,
    published: &'a watch::Sender<bool>,
    api: &'a dyn Api,
    view: watch::Receiver<Option<View>>,
    inventory: watch::Receiver<Inventory>,
    /// The generation and digest last sent, which the view may not show yet.
    written: Option<(i64, String)>,
}

/// What it takes to get from a view to a pool.
struct Plan {
    generation: i64,
    /// Slices by their index in the pool and their name.
    write: Vec<(usize, String)>,
    delete: Vec<String>,
}

impl Plan {
    fn is_empty(&self) -> bool {
        self.write.is_empty() && self.delete.is_empty()
    }
}

impl Publisher<'_> {
    async fn reconcile(&mut self) -> Result<Outcome, ApiError> {
        self.inventory.mark_unchanged();
        let Some(view) = self.view.borrow_and_update().clone() else {
            self.announce(false);
            return Ok(Outcome::NothingToDo);
        };
        let pool = Pool::new(self.config, &view.node_uid, &self.inventory.borrow());
        let plan = self.plan(&pool, &view.slices);
        self.announce(plan.is_empty());
        if plan.is_empty() {
            return Ok(Outcome::NothingToDo);
        }
        self.written = Some((plan.generation, pool.digest.clone()));
        for (index, name) in plan.write {
            let slice = pool.slice(index, &name, plan.generation).to_string();
            self.api.write_slice(&name, slice).await?;
        }
        for name in plan.delete {
            self.api.delete_slice(&name).await?;
        }
        Ok(Outcome::Wrote)
    }

    /// The scheduler uses only a pool's highest generation, and only once all its slices are
    /// there. So any change takes a new generation, and every slice is written again.
    fn plan(&self, pool: &Pool, slices: &[Slice]) -> Plan {
        let seen = slices.iter().map(|slice| (slice.generation, &slice.digest));
        let sent = self
            .written
            .iter()
            .map(|(number, digest)| (*number, digest));
        let generation = match seen.chain(sent).max_by_key(|(number, _)| *number) {
            Some((newest, digest)) if *digest == pool.digest => newest,
            Some((newest, _)) => newest.saturating_add(1),
            None => 1,
        };
        let current = slices.iter();
        let current = current.filter(|s| s.generation == generation && s.digest == pool.digest);
        let is_missing = |name: &String| !current.clone().any(|slice| slice.name == *name);
        let names = pool.slice_names();
        let existing = slices.iter().map(|slice| slice.name.clone());
        let delete = existing.filter(|name| !names.contains(name)).collect();
        let numbered = names.into_iter().enumerate();
        Plan {
            generation,
            write: numbered.filter(|(_, name)| is_missing(name)).collect(),
            delete,
        }
    }

    fn is_current(&self) -> bool {
        self.view.borrow().as_ref().is_some_and(|view| {
            let pool = Pool::new(self.config, &view.node_uid, &self.inventory.borrow());
            self.plan(&pool, &view.slices).is_empty()
        })
    }

    async fn changed(&mut self) {
        tokio::select! {
            Ok(()) = self.view.changed() => {}
            Ok(()) = self.inventory.changed() => {}
            else => std::future::pending().await,
        }
    }

    fn announce(&self, published: bool) {
        self.published
            .send_if_modified(|old| std::mem::replace(old, published) != published);
    }
}

impl Drop for Publisher<'_> {
    fn drop(&mut self) {
        self.announce(false);
    }
}
