//! The driver's way to a real API server.

use std::path::Path;
use std::time::Duration;

use fauxlet_plugins::dra::{self, ApiError, DIGEST_ANNOTATION, Slice, View};
use fauxlet_plugins::program::ProgramError;
use futures::{FutureExt, StreamExt, stream};
use k8s_openapi::api::core::v1::Node;
use k8s_openapi::api::resource::v1::{DeviceClass, ResourceClaim, ResourceSlice};
use kube::api::{DeleteParams, Patch, PatchParams, PostParams};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::runtime::{WatchStreamExt, reflector, watcher};
use kube::{Api, Client, Config, ResourceExt};
use serde_json::Value;
use tokio::sync::watch;

const FIELD_MANAGER: &str = "fauxlet-dra-driver";

/// Shorter than the 45 s that a kubelet gives a prepare.
const TIMEOUT: Duration = Duration::from_secs(30);

pub struct Cluster {
    client: Client,
    view: watch::Receiver<Option<View>>,
}

impl Cluster {
    /// Starts the watches, which run for the rest of the process.
    pub async fn connect(
        file: Option<&Path>,
        node: &str,
        driver: &str,
    ) -> Result<Self, ProgramError> {
        let config = match file {
            Some(file) => {
                let what = format!("cannot use --kubeconfig {}", file.display());
                let parsed = Kubeconfig::read_from(file).map_err(ProgramError::of(&what))?;
                let options = KubeConfigOptions::default();
                let config = Config::from_custom_kubeconfig(parsed, &options).await;
                config.map_err(ProgramError::of(what))?
            }
            None => {
                let config = Config::infer().await;
                config.map_err(ProgramError::of("found no cluster; pass --kubeconfig"))?
            }
        };
        let client =
            Client::try_from(config).map_err(ProgramError::of("cannot make an API client"))?;
        let (sender, view) = watch::channel(None);
        tokio::spawn(follow(client.clone(), node.into(), driver.into(), sender));
        Ok(Self { client, view })
    }

    fn slices(&self) -> Api<ResourceSlice> {
        Api::all(self.client.clone())
    }
}

async fn follow(client: Client, node: String, driver: String, view: watch::Sender<Option<View>>) {
    let only = |fields: String| watcher::Config::default().fields(&fields);
    let (nodes, writer) = reflector::store::<Node>();
    let fields = only(format!("metadata.name={node}"));
    let node_events = watcher(Api::all(client.clone()), fields).default_backoff();
    let node_events = node_events.reflect(writer).map(|event| event.map(drop));
    let (slices, writer) = reflector::store::<ResourceSlice>();
    let fields = only(format!("spec.nodeName={node},spec.driver={driver}"));
    let slice_events = watcher(Api::all(client), fields).default_backoff();
    let slice_events = slice_events.reflect(writer).map(|event| event.map(drop));

    let mut events = stream::select(node_events.boxed(), slice_events.boxed());
    while let Some(event) = events.next().await {
        if let Err(error) = event {
            tracing::warn!("cannot watch the Node or its ResourceSlices: {error}");
            continue;
        }
        let listed = (nodes.wait_until_ready(), slices.wait_until_ready());
        if listed.0.now_or_never().is_none() || listed.1.now_or_never().is_none() {
            continue;
        }
        let node_uid = nodes.state().first().and_then(|node| node.uid());
        if node_uid.is_none() {
            tracing::warn!("waiting for the Node {node}, which does not exist");
        }
        view.send_replace(node_uid.map(|node_uid| View {
            node_uid,
            slices: slices.state().iter().map(|slice| summary(slice)).collect(),
        }));
    }
}

fn summary(slice: &ResourceSlice) -> Slice {
    let digest = slice.annotations().get(DIGEST_ANNOTATION);
    Slice {
        name: slice.name_any(),
        generation: slice.spec.pool.generation,
        digest: digest.cloned().unwrap_or_default(),
    }
}

/// Sends a request, and takes an answer with the HTTP status `harmless` for success.
async fn send<T>(
    request: impl Future<Output = kube::Result<T>>,
    harmless: Option<u16>,
) -> Result<Option<T>, ApiError> {
    match tokio::time::timeout(TIMEOUT, request).await {
        Ok(Ok(answer)) => Ok(Some(answer)),
        Ok(Err(kube::Error::Api(status))) if Some(status.code) == harmless => Ok(None),
        Ok(Err(kube::Error::Api(status))) => Err(status.message.into()),
        Ok(Err(error)) => Err(error.into()),
        Err(_) => Err(format!("the API server gave no answer in {TIMEOUT:?}").into()),
    }
}

#[dra::async_trait]
impl dra::Api for Cluster {
    fn view(&self) -> watch::Receiver<Option<View>> {
        self.view.clone()
    }

    async fn claim(&self, namespace: &str, name: &str) -> Result<Value, ApiError> {
        let claims = Api::<ResourceClaim>::namespaced(self.client.clone(), namespace);
        Ok(serde_json::to_value(send(claims.get(name), None).await?)?)
    }

    async fn write_slice(&self, name: &str, slice: String) -> Result<(), ApiError> {
        let patch = Patch::Apply(serde_json::from_str::<Value>(&slice)?);
        let params = PatchParams::apply(FIELD_MANAGER).force();
        send(self.slices().patch(name, &params, &patch), None).await?;
        Ok(())
    }

    async fn delete_slice(&self, name: &str) -> Result<(), ApiError> {
        let params = DeleteParams::default();
        send(self.slices().delete(name, &params), Some(404)).await?;
        Ok(())
    }

    async fn ensure_class(&self, _: &str, class: String) -> Result<(), ApiError> {
        let class: DeviceClass = serde_json::from_str(&class)?;
        let classes = Api::all(self.client.clone());
        send(classes.create(&PostParams::default(), &class), Some(409)).await?;
        Ok(())
    }
}
