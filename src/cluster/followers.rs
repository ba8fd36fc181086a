//! Watches, for the history alone, the kinds that nodes have no use for.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use fauxlet_history::{What, is_built_in, kind_name};
use futures::StreamExt;
use futures::future::join_all;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use kube::runtime::watcher::{self, Event};
use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::client::Client;
use super::{Cluster, Error, kubeconfig};
use crate::history::{History, Scope, Sighting};

const PAUSE: Duration = Duration::from_secs(1);
const DEFINITIONS: &str = "CustomResourceDefinition";
/// These repeat other groups, change all the time, or are the API server's own business.
const DULL_GROUPS: [&str; 7] = [
    "extensions",
    "events.k8s.io",
    "coordination.k8s.io",
    "apiregistration.k8s.io",
    "flowcontrol.apiserver.k8s.io",
    "internal.apiserver.k8s.io",
    "certificates.k8s.io",
];

pub struct Followers {
    /// With a connection of its own, so that no number of kinds can hold up the nodes.
    client: kube::Client,
    history: History,
    /// Unset for the whole cluster.
    namespace: Option<String>,
    /// Each kind that is followed, with the name of its object if that is only one.
    followed: Mutex<BTreeSet<(String, Option<String>)>>,
    has_new_kinds: Notify,
    stop: CancellationToken,
}

impl Cluster {
    /// Unset if the history is only of nodes and their pods.
    pub async fn followers(&self) -> Result<Option<Arc<Followers>>, Error> {
        let history = self.history();
        let namespace = match history.scope() {
            None | Some(Scope::Nodes) => return Ok(None),
            Some(Scope::Whole) => None,
            Some(Scope::Case(namespace)) => Some(namespace.clone()),
        };
        let slices = self.has_dra().then_some("ResourceSlice");
        let cached = ["Node", "Pod"]
            .into_iter()
            .chain(slices)
            .map(|it| (it.to_owned(), None));
        Ok(Some(Arc::new(Followers {
            client: Client::new(kubeconfig::client_config(self.kubeconfig())?)
                .await?
                .to_kube(),
            history,
            namespace,
            followed: Mutex::new(cached.collect()),
            has_new_kinds: Notify::new(),
            stop: self.shared.stop.clone(),
        })))
    }
}

impl Followers {
    /// Returns once every kind that there is has been listed. On a shared cluster, those are only Kubernetes' own.
    pub async fn follow_all(self: &Arc<Self>) {
        let groups = self
            .client
            .list_api_groups()
            .await
            .map(|it| it.groups)
            .unwrap_or_default();
        let is_wanted = |name: &str| {
            !DULL_GROUPS.contains(&name) && (self.namespace.is_none() || is_built_in(name))
        };
        let versions = groups
            .iter()
            .filter(|it| is_wanted(&it.name))
            .flat_map(|it| &it.versions);
        let core = self.client.list_core_api_resources("v1").await;
        let others =
            join_all(versions.map(|it| self.client.list_api_group_resources(&it.group_version)))
                .await;
        let mut listings = Vec::new();
        for list in [core].into_iter().chain(others).flatten() {
            let (group, version) = list.group_version.rsplit_once('/').unwrap_or(("", "v1"));
            let watchable = list
                .resources
                .iter()
                .filter(|it| it.verbs.iter().any(|it| it == "watch"));
            for it in watchable.filter(|it| it.namespaced || self.namespace.is_none()) {
                let resource = ApiResource::from_gvk_with_plural(
                    &GroupVersionKind::gvk(group, version, &it.kind),
                    &it.name,
                );
                listings.extend(self.follow(resource, None));
            }
        }
        join_all(listings).await;
    }

    /// Follows the kinds that are defined from now on.
    pub async fn follow_new_kinds(self: &Arc<Self>) {
        loop {
            self.has_new_kinds.notified().await;
            self.follow_all().await;
            // Discovery shows a kind a moment after its definition does.
            sleep(PAUSE).await;
            self.follow_all().await;
        }
    }

    /// Follows a kind of the case's namespace or, by its `name`, one object that is in none. The
    /// answer ends with the first list, and is unset if this is followed already.
    pub fn follow(
        self: &Arc<Self>,
        resource: ApiResource,
        name: Option<String>,
    ) -> Option<oneshot::Receiver<()>> {
        let key = (kind_name(&resource.api_version, &resource.kind), name);
        if !self.followed.lock().insert(key.clone()) {
            return None;
        }
        let (this, (listing, listed)) = (self.clone(), oneshot::channel());
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(async move {
            // One that is forbidden is not asked for again.
            if this.watch(&resource, &key, Some(listing)).await == 404 {
                this.followed.lock().remove(&key);
            }
        }));
        Some(listed)
    }

    /// Gives the status with which the server has refused to go on.
    async fn watch(
        &self,
        resource: &ApiResource,
        (kind, name): &(String, Option<String>),
        mut listing: Option<oneshot::Sender<()>>,
    ) -> u16 {
        let api = match self.namespace.as_ref().filter(|_| name.is_none()) {
            Some(namespace) => kube::Api::namespaced_with(self.client.clone(), namespace, resource),
            None => kube::Api::all_with(self.client.clone(), resource),
        };
        let fields = match name {
            Some(name) => format!("metadata.name={name}"),
            // Nodes record their own, which the server may never get.
            None if kind == "Event" => "source!=kubelet".to_owned(),
            None => String::new(),
        };
        let record = |sighting, mut object: DynamicObject| {
            // The items of a list lack these.
            object.types = None;
            if kind == DEFINITIONS {
                object.data = serde_json::json!({"status": object.data["status"]});
                object.metadata.annotations = None;
                self.has_new_kinds.notify_one();
            }
            self.history.own_object(
                sighting,
                kind,
                &serde_json::to_string(&object).unwrap_or_default(),
            );
        };
        let mut events = watcher::watcher(api, watcher::Config::default().fields(&fields)).boxed();
        while let Some(event) = events.next().await {
            match event {
                Ok(Event::Init | Event::InitDone) if name.is_some() => _ = listing.take(),
                Ok(Event::Init) => self.history.record(What::Listing { kind: kind.clone() }),
                Ok(Event::InitApply(object)) => record(Sighting::Listed, object),
                Ok(Event::InitDone) => {
                    self.history.record(What::Synced { kind: kind.clone() });
                    listing.take();
                }
                Ok(Event::Apply(object)) => record(Sighting::Put, object),
                Ok(Event::Delete(object)) => record(Sighting::Gone, object),
                Err(watcher::Error::InitialListFailed(kube::Error::Api(status)) | watcher::Error::WatchStartFailed(kube::Error::Api(status)))
                    // A server that has just started may refuse for a moment.
                    if matches!(status.code, 403..=405) && (listing.is_some() || !is_built_in(&resource.group)) => return status.code,
                Err(_) => {
                    listing.take();
                    sleep(PAUSE).await;
                }
            }
        }
        0
    }
}
