//! The API server as cases use it: writes go to it, and reads come from one watch for each kind, so
//! that all cases can poll at once.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::{Context, Result};
use futures::StreamExt;
use kube::api::{ApiResource, DeleteParams, DynamicObject, GroupVersionKind, Patch, PatchParams};
use kube::runtime::{WatchStreamExt, watcher};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::task::JoinSet;

/// The kinds that cases use: API group, kind, and whether its objects are in a namespace.
const KINDS: [(&str, &str, bool); 19] = [
    ("", "ConfigMap", true),
    ("", "Event", true),
    ("", "Namespace", false),
    ("", "Node", false),
    ("", "PersistentVolume", false),
    ("", "PersistentVolumeClaim", true),
    ("", "Pod", true),
    ("", "Secret", true),
    ("", "Service", true),
    ("", "ServiceAccount", true),
    ("coordination.k8s.io", "Lease", true),
    ("node.k8s.io", "RuntimeClass", false),
    ("resource.k8s.io", "DeviceClass", false),
    ("resource.k8s.io", "ResourceClaim", true),
    ("resource.k8s.io", "ResourceClaimTemplate", true),
    ("resource.k8s.io", "ResourceSlice", false),
    ("storage.k8s.io", "CSIDriver", false),
    ("storage.k8s.io", "CSINode", false),
    ("storage.k8s.io", "VolumeAttachment", false),
];

/// Objects of one kind, by namespace and then by name.
type Objects = HashMap<String, BTreeMap<String, Value>>;

/// Names an object. The kind is in lower case, and the namespace is ignored if the kind has none.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    pub kind: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
}

struct Kind {
    resource: ApiResource,
    namespaced: bool,
    objects: Arc<Mutex<Objects>>,
}

impl Kind {
    fn scope<'a>(&self, namespace: &'a str) -> &'a str {
        if self.namespaced { namespace } else { "" }
    }
}

pub struct Api {
    client: kube::Client,
    kinds: HashMap<String, Kind>,
    _watches: JoinSet<()>,
}

impl Api {
    pub fn new(client: kube::Client) -> Self {
        let mut watches = JoinSet::new();
        let mut kinds = HashMap::new();
        for (group, kind, namespaced) in KINDS {
            let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(group, "v1", kind));
            let objects = Arc::default();
            watches.spawn(mirror(
                kube::Api::all_with(client.clone(), &resource),
                Arc::clone(&objects),
            ));
            kinds.insert(
                kind.to_lowercase(),
                Kind {
                    resource,
                    namespaced,
                    objects,
                },
            );
        }
        Self {
            client,
            kinds,
            _watches: watches,
        }
    }

    pub fn client(&self) -> kube::Client {
        self.client.clone()
    }

    /// The object as last seen, or null.
    pub fn get(&self, key: Key) -> Result<Value> {
        let kind = self.kind(key.kind)?;
        let objects = kind.objects.lock();
        let object = objects
            .get(kind.scope(key.namespace))
            .and_then(|objects| objects.get(key.name));
        Ok(object.cloned().unwrap_or_default())
    }

    /// The objects of a kind in a namespace that pass a test, by name.
    pub fn select(
        &self,
        kind: &str,
        namespace: &str,
        test: impl Fn(&Value) -> bool,
    ) -> Result<Vec<Value>> {
        let kind = self.kind(kind)?;
        let objects = kind.objects.lock();
        let objects = objects.get(kind.scope(namespace));
        Ok(objects
            .into_iter()
            .flat_map(BTreeMap::values)
            .filter(|object| test(object))
            .cloned()
            .collect())
    }

    pub async fn apply(&self, namespace: &str, object: &Value) -> Result<()> {
        let kind = object["kind"]
            .as_str()
            .context("the object has no kind")?
            .to_lowercase();
        let name = object["metadata"]["name"]
            .as_str()
            .context("the object has no name")?;
        let params = PatchParams::apply("conformance").force();
        self.endpoint(&kind, namespace)?
            .patch(name, &params, &Patch::Apply(object))
            .await?;
        Ok(())
    }

    pub async fn patch(
        &self,
        key: Key<'_>,
        subresource: Option<&str>,
        patch: &Value,
    ) -> Result<()> {
        let endpoint = self.endpoint(key.kind, key.namespace)?;
        let (params, patch) = (
            PatchParams::default().validation_strict(),
            Patch::Strategic(patch),
        );
        match subresource {
            Some(part) => {
                endpoint
                    .patch_subresource(part, key.name, &params, &patch)
                    .await?
            }
            None => endpoint.patch(key.name, &params, &patch).await?,
        };
        Ok(())
    }

    pub async fn delete(&self, key: Key<'_>, grace_period_seconds: Option<u32>) -> Result<()> {
        let params = DeleteParams {
            grace_period_seconds,
            ..DeleteParams::default()
        };
        self.endpoint(key.kind, key.namespace)?
            .delete(key.name, &params)
            .await?;
        Ok(())
    }

    fn kind(&self, kind: &str) -> Result<&Kind> {
        self.kinds
            .get(kind)
            .with_context(|| format!("unknown kind {kind}"))
    }

    fn endpoint(&self, kind: &str, namespace: &str) -> Result<kube::Api<DynamicObject>> {
        let (kind, client) = (self.kind(kind)?, self.client.clone());
        Ok(if kind.namespaced {
            kube::Api::namespaced_with(client, namespace, &kind.resource)
        } else {
            kube::Api::all_with(client, &kind.resource)
        })
    }
}

/// Keeps `objects` equal to what the API server has. A failed watch is tried again.
async fn mirror(api: kube::Api<DynamicObject>, objects: Arc<Mutex<Objects>>) {
    let mut changes = watcher(api, watcher::Config::default())
        .default_backoff()
        .boxed();
    let mut listed = Objects::new();
    while let Some(change) = changes.next().await {
        match change {
            Ok(watcher::Event::Init) => listed.clear(),
            Ok(watcher::Event::InitApply(object)) => insert(&mut listed, object),
            Ok(watcher::Event::InitDone) => *objects.lock() = std::mem::take(&mut listed),
            Ok(watcher::Event::Apply(object)) => insert(&mut objects.lock(), object),
            Ok(watcher::Event::Delete(object)) => {
                let (namespace, name) = place(&object);
                objects.lock().entry(namespace).or_default().remove(&name);
            }
            Err(error) => eprintln!("a watch failed: {error}"),
        }
    }
}

fn insert(objects: &mut Objects, mut object: DynamicObject) {
    object.metadata.managed_fields = None;
    let (namespace, name) = place(&object);
    objects
        .entry(namespace)
        .or_default()
        .insert(name, serde_json::json!(object));
}

fn place(object: &DynamicObject) -> (String, String) {
    let metadata = &object.metadata;
    (
        metadata.namespace.clone().unwrap_or_default(),
        metadata.name.clone().unwrap_or_default(),
    )
}
