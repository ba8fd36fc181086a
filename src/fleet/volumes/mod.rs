//! What a cluster's provisioner, attacher and resizer do, for the built-in CSI driver.
//!
//! A watch may lag behind this controller's own writes, so whatever has work to do reads afresh first.

mod attachments;
mod claims;
pub mod class;
mod site;

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use fauxlet_model::api::{ApiError, FLEET_LABEL};
use futures::StreamExt;
use kube::runtime::controller::Action;
use kube::runtime::{Controller, watcher};
use kube::{Api, Resource, ResourceExt};
use serde::de::DeserializeOwned;

use super::running::Core;
use crate::cluster::Needs;

/// After a failure, and while an object waits for something that no watch shows.
const PAUSE: Duration = Duration::from_secs(1);

type Outcome = Result<Action, ApiError>;

fn done() -> Outcome {
    Ok(Action::await_change())
}

fn later() -> Outcome {
    Ok(Action::requeue(PAUSE))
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
    /// It watches nothing until some node has a built-in driver.
    pub(super) async fn keep_volumes(self: &Arc<Self>) {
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
            class::keep(self),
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
        // The writer logs what the API server refuses.
        let outcomes = controller.run(serve, |_, _, _| Action::requeue(PAUSE), self.clone());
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
