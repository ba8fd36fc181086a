//! What a cluster's provisioner, attacher and resizer do, for the built-in CSI driver.
//!
//! A watch may lag behind this controller's own writes, so whatever has work to do reads afresh first.

mod attachments;
mod claims;
pub mod class;
mod site;

use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fauxlet_model::api::{ApiError, FLEET_LABEL};
use futures::StreamExt;
use kube::runtime::controller::Action;
use kube::runtime::{Controller, watcher};
use kube::{Api, Resource, ResourceExt};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use super::running::Core;
use crate::cluster::Needs;

/// The first pause after a failure, and each while an object waits for something that no watch shows.
const PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// Whoever fails has said why, or the writer has logged it.
#[derive(Debug, thiserror::Error)]
#[error("it is tried again")]
struct Failed;

impl From<ApiError> for Failed {
    fn from(_: ApiError) -> Self {
        Self
    }
}

type Outcome = Result<Action, Failed>;

fn done() -> Outcome {
    Ok(Action::await_change())
}

/// For a look that has cost no request.
fn later() -> Outcome {
    Ok(Action::requeue(PAUSE))
}

/// The last pause of each object that has lately failed, and when it began.
#[derive(Default)]
struct Pauses(Mutex<HashMap<Option<String>, (Duration, Instant)>>);

impl Pauses {
    fn next(&self, uid: Option<String>) -> Duration {
        let is_recent = |(_, began): &(Duration, Instant)| began.elapsed() < LONGEST_PAUSE * 2;
        let mut all = self.0.lock();
        if all.len() == all.capacity() {
            all.retain(|_, last| is_recent(last));
        }
        let last = all.remove(&uid).filter(is_recent);
        let pause = last.map_or(PAUSE, |(pause, _)| LONGEST_PAUSE.min(pause * 2));
        all.insert(uid, (pause, Instant::now()));
        pause
    }
}

fn annotation<'a>(object: &'a impl Resource, key: &str) -> Option<&'a str> {
    object
        .meta()
        .annotations
        .as_ref()?
        .get(key)
        .map(String::as_str)
}

impl Core {
    pub(super) async fn keep_volumes(self: &Arc<Self>) {
        tokio::join!(class::keep(self), self.serve_volumes());
    }

    /// It watches nothing until some node has a built-in driver.
    async fn serve_volumes(self: &Arc<Self>) {
        self.host.storages.are_used.cancelled().await;
        let needs = Needs {
            volumes: true,
            ..Needs::default()
        };
        if self.plane().is_none()
            && let Err(error) = self.cluster.check_permissions(needs).await
        {
            self.warn(
                "volume-failed",
                format!("the built-in CSI driver may not work: {error}"),
            );
        }
        tokio::join!(
            self.control(self.controller(), claims::serve_claim),
            self.control(self.controller(), claims::delete_if_released),
            self.control(self.controller(), attachments::serve),
        );
    }

    fn controller<K: Watched>(&self) -> Controller<K> {
        Controller::new(Api::all(self.cluster.client()), watcher::Config::default())
    }

    async fn control<K: Watched, F>(
        self: &Arc<Self>,
        controller: Controller<K>,
        serve: impl FnMut(Arc<K>, Arc<Self>) -> F,
    ) where
        F: Future<Output = Outcome> + Send + 'static,
    {
        let pauses = Pauses::default();
        let retry = move |object: Arc<K>, _: &Failed, _| Action::requeue(pauses.next(object.uid()));
        let outcomes = controller.run(serve, retry, self.clone());
        outcomes.count().await;
    }

    fn has_labelled(&self, object: &impl Resource) -> bool {
        object.labels().get(FLEET_LABEL) == Some(&self.name)
    }

    /// On a cluster that is not its own, a real driver may have the name of a built-in one.
    fn may_serve(&self, object: &impl Resource) -> bool {
        self.plane().is_some() || self.has_labelled(object)
    }
}

trait Watched:
    Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + Sync + 'static
{
}

impl<K: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + Sync + 'static>
    Watched for K
{
}
