//! A cluster's objects as JSON, by kind and name, as `kubectl` would reach them.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, stream};
use kube::api::{ApiResource, DeleteParams, DynamicObject, ListParams, Patch, PatchParams};
use kube::discovery::{Discovery, Scope};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::eventually;

/// How many writes [`Objects::apply_all`] has under way at once.
const PARALLEL_WRITES: usize = 16;

/// The objects of one namespace, and those that have none.
///
/// A kind is named in lower case, as `pod` or `resourceclaim`. Reads wait for an API server that is
/// away. Writes panic if they are refused.
#[derive(Clone)]
pub struct Objects {
    client: kube::Client,
    namespace: String,
    kinds: Arc<Mutex<HashMap<String, (ApiResource, Scope)>>>,
}

impl Objects {
    /// The objects of the namespace `default`.
    pub fn new(client: kube::Client) -> Self {
        Self {
            client,
            namespace: "default".to_owned(),
            kinds: Arc::default(),
        }
    }

    /// The objects of another namespace, which is created unless it exists.
    pub async fn namespace(&self, name: &str) -> Self {
        let namespace =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
        self.apply(namespace).await;
        let objects = Self {
            namespace: name.to_owned(),
            ..self.clone()
        };
        // Pods are refused until then.
        objects
            .until("serviceaccount", "default", Value::is_object)
            .await;
        objects
    }

    /// Creates or updates an object, and returns what the API server made of it.
    pub async fn try_apply(&self, object: &Value) -> Result<Value> {
        let kind = object["kind"].as_str().context("it has no kind")?;
        let metadata = &object["metadata"];
        let name = metadata["name"].as_str().context("it has no name")?;
        let namespace = metadata["namespace"].as_str().unwrap_or(&self.namespace);
        let api = self.api_in(&kind.to_lowercase(), namespace).await?;
        let params = PatchParams::apply("e2e").force();
        Ok(plain(
            api.patch(name, &params, &Patch::Apply(object)).await?,
        ))
    }

    /// [`Self::try_apply`], which must succeed.
    pub async fn apply(&self, object: Value) -> Value {
        let applied = self.try_apply(&object).await;
        applied.unwrap_or_else(|error| panic!("applying {object}: {error:#}"))
    }

    /// Applies the documents of a YAML or JSON manifest, in their order.
    pub async fn apply_yaml(&self, manifest: &str) {
        let documents: Vec<Value> = serde_saphyr::from_multiple(manifest).expect("valid YAML");
        for document in documents.into_iter().filter(|document| !document.is_null()) {
            self.apply(document).await;
        }
    }

    /// Applies many objects, in no order.
    pub async fn apply_all(&self, objects: impl IntoIterator<Item = Value>) {
        let apply = |object| async { drop(self.apply(object).await) };
        let objects = stream::iter(objects);
        objects.for_each_concurrent(PARALLEL_WRITES, apply).await;
    }

    /// An object, or null if there is none.
    pub async fn get(&self, kind: &str, name: &str) -> Value {
        eventually(&format!("an answer about {kind}/{name}"), || async {
            let object = self.api(kind).await?.get_opt(name).await?;
            Ok(object.map(plain).unwrap_or_default())
        })
        .await
    }

    /// All objects of a kind, by name.
    pub async fn list(&self, kind: &str) -> Vec<Value> {
        self.list_with(kind, &ListParams::default()).await
    }

    /// The objects of a kind that a label selector, as `app=web`, matches.
    pub async fn select(&self, kind: &str, labels: &str) -> Vec<Value> {
        self.list_with(kind, &ListParams::default().labels(labels))
            .await
    }

    /// The events about the objects with this name, a node's too if the namespace is `default`.
    pub async fn events(&self, name: &str) -> Vec<Value> {
        let about = ListParams::default().fields(&format!("involvedObject.name={name}"));
        self.list_with("event", &about).await
    }

    /// Changes an object by a JSON merge patch. A kind such as `pod/status` names a subresource.
    pub async fn patch(&self, kind: &str, name: &str, patch: Value) -> Value {
        let (params, merge) = (PatchParams::default(), Patch::Merge(&patch));
        let patched: Result<_> = async {
            Ok(match kind.split_once('/') {
                Some((kind, part)) => {
                    let api = self.api(kind).await?;
                    api.patch_subresource(part, name, &params, &merge).await?
                }
                None => self.api(kind).await?.patch(name, &params, &merge).await?,
            })
        }
        .await;
        plain(patched.unwrap_or_else(|error| panic!("patching {kind}/{name}: {error:#}")))
    }

    /// Asks for an object to be deleted, with what it owns. It may still be there afterwards.
    pub async fn delete(&self, kind: &str, name: &str) {
        self.delete_with(kind, name, &DeleteParams::background())
            .await;
    }

    /// [`Self::delete`], with a grace period or a propagation policy.
    pub async fn delete_with(&self, kind: &str, name: &str, params: &DeleteParams) {
        let api = self.api(kind).await.expect("a known kind");
        if let Err(error) = api.delete(name, params).await {
            panic!("deleting {kind}/{name}: {error}");
        }
    }

    /// Asks for all objects of a kind to be deleted. One request for them all could time out.
    pub async fn delete_all(&self, kind: &str) {
        let api = self.api(kind).await.expect("a known kind");
        let delete = async |object: Value| {
            let name = object["metadata"]["name"].as_str().expect("a name");
            match api.delete(name, &DeleteParams::background()).await {
                Err(kube::Error::Api(refusal)) if refusal.code == 404 => {}
                Err(error) => panic!("deleting {kind}/{name}: {error}"),
                Ok(_) => {}
            }
        };
        let objects = stream::iter(self.list(kind).await);
        objects.for_each_concurrent(PARALLEL_WRITES, &delete).await;
    }

    /// Waits until an object, which is null while there is none, passes a test, and returns it.
    pub async fn until(&self, kind: &str, name: &str, test: impl Fn(&Value) -> bool) -> Value {
        eventually(&format!("{kind}/{name} to change"), || async {
            let object = self.get(kind, name).await;
            ensure!(test(&object), "{object:#}");
            Ok(object)
        })
        .await
    }

    /// Waits until a pod is in a phase, and returns it.
    pub async fn phase(&self, pod: &str, phase: &str) -> Value {
        self.until("pod", pod, |pod| pod["status"]["phase"] == phase)
            .await
    }

    /// Waits until an object is gone.
    pub async fn gone(&self, kind: &str, name: &str) {
        self.until(kind, name, Value::is_null).await;
    }

    /// Waits for an event with this reason about an object, and returns it.
    pub async fn event(&self, name: &str, reason: &str) -> Value {
        eventually(&format!("the event {reason} about {name}"), || async {
            let events = self.events(name).await;
            let found = events.iter().find(|event| event["reason"] == reason);
            found.cloned().with_context(|| {
                let said = |event: &Value| format!("\n{}: {}", event["reason"], event["message"]);
                events.iter().map(said).collect::<String>()
            })
        })
        .await
    }

    async fn list_with(&self, kind: &str, params: &ListParams) -> Vec<Value> {
        eventually(&format!("a list of {kind} objects"), || async {
            let list = self.api(kind).await?.list(params).await?;
            Ok(list.into_iter().map(plain).collect())
        })
        .await
    }

    async fn api(&self, kind: &str) -> Result<kube::Api<DynamicObject>> {
        self.api_in(kind, &self.namespace).await
    }

    async fn api_in(&self, kind: &str, namespace: &str) -> Result<kube::Api<DynamicObject>> {
        let mut kinds = self.kinds.lock().await;
        if !kinds.contains_key(kind) {
            let discovery = Discovery::new(self.client.clone()).run().await?;
            // The core group comes first, and so has the last word on `event`.
            for group in discovery.groups_alphabetical().into_iter().rev() {
                for (resource, abilities) in group.resources_by_stability() {
                    kinds.insert(resource.kind.to_lowercase(), (resource, abilities.scope));
                }
            }
        }
        let client = self.client.clone();
        match kinds.get(kind).with_context(|| format!("no kind {kind}"))? {
            (resource, Scope::Cluster) => Ok(kube::Api::all_with(client, resource)),
            (resource, Scope::Namespaced) => {
                Ok(kube::Api::namespaced_with(client, namespace, resource))
            }
        }
    }
}

fn plain(mut object: DynamicObject) -> Value {
    object.metadata.managed_fields = None;
    json!(object)
}

/// A pod with one container, `main`, and the fields of `overrides` merged over it. Those under
/// `container` go to the container, as in `{"container": {"command": ["true"]}}`.
pub fn pod(name: &str, mut overrides: Value) -> Value {
    let mut container = json!({"name": "main", "image": "example.com/app:1"});
    let fields = overrides.as_object_mut().expect("overrides are an object");
    if let Some(fields) = fields.remove("container") {
        merge(&mut container, fields);
    }
    let mut pod = json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name},
        "spec": {"containers": [container]},
    });
    merge(&mut pod, overrides);
    pod
}

fn merge(base: &mut Value, over: Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            for (key, value) in over {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, over) => *base = over,
    }
}
