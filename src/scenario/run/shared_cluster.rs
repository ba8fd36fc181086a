//! Arriving on a cluster that is not the case's own, and leaving it as it was.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::time::Duration;

use fauxlet_model::api::FLEET_LABEL;
use http::Method;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::api::{JSON, MERGE, RETRY_PAUSE, Refused, found};
use super::query::name_of;
use super::stage::Stage;
use crate::process::Secret;
use crate::scenario::outcome::{Cause, Failure};

/// The namespace controller alone waits five seconds before it starts.
const PATIENCE: Duration = Duration::from_secs(120);
/// How long a controller has to remove its finalizers.
const FINALIZING: Duration = Duration::from_secs(3);
/// How often a namespace that will not go is searched for what holds it.
const SEARCH_INTERVAL: Duration = Duration::from_secs(10);

impl Stage<'_> {
    /// Makes the case's namespace, and a kubeconfig that leads to it.
    pub async fn arrive(&self) -> Result<(), Failure> {
        let namespace = &self.isolation.namespace;
        let copy = || -> Result<(), Box<dyn std::error::Error>> {
            *self.credentials.lock() = Some(Secret::guard(&self.kubeconfig)?);
            let mut config = self.fleet.credentials().clone();
            let contexts = config
                .contexts
                .iter_mut()
                .filter_map(|named| named.context.as_mut());
            contexts.for_each(|context| context.namespace = Some(namespace.clone()));
            let mut file = File::options()
                .write(true)
                .create_new(true)
                .mode(0o600)
                .open(&self.kubeconfig)?;
            Ok(file.write_all(&serde_json::to_vec(&config)?)?)
        };
        copy().map_err(|error| {
            Cause::Environment.because(format!("cannot copy the kubeconfig: {error}"))
        })?;
        let labels = json!({FLEET_LABEL: namespace});
        self.apply(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace, "labels": labels}})).await?;
        self.confine().await
    }

    /// Deletes what the case has made, and waits until it is gone.
    pub async fn leave(&self) -> Result<(), Failure> {
        let began = Instant::now();
        let mut searched = began;
        let mut left = self.created.lock().clone();
        left.reverse();
        loop {
            if searched.elapsed() >= SEARCH_INTERVAL {
                self.release_namespace().await;
                searched = Instant::now();
            }
            let is_overdue = began.elapsed() >= FINALIZING;
            let problem = match self.sweep(&mut left, is_overdue).await {
                Ok(()) if left.is_empty() => {
                    self.remove_policy().await;
                    return Ok(());
                }
                Ok(()) => format!("it is still there after {PATIENCE:?}"),
                Err(Refused {
                    code: Some(409 | 429 | 500..),
                    message,
                }) => message,
                Err(refusal) => return Err(not_removed(&left, &refusal.message)),
            };
            if began.elapsed() >= PATIENCE {
                return Err(not_removed(&left, &problem));
            }
            sleep(RETRY_PAUSE).await;
        }
    }

    async fn sweep(&self, left: &mut Vec<String>, is_overdue: bool) -> Result<(), Refused> {
        let mut first_error = Ok(());
        for object in std::mem::take(left) {
            match self.remove(&object, is_overdue).await {
                Ok(true) => continue,
                still_there => first_error = first_error.and(still_there.map(drop)),
            }
            left.push(object);
        }
        first_error.and(self.remove_pods().await)
    }

    /// Whether the object is gone. If not, it is asked to go.
    async fn remove(&self, path: &str, is_overdue: bool) -> Result<bool, Refused> {
        let Some(current) = found(self.api.get::<Value>(path).await)? else {
            return Ok(true);
        };
        if current["metadata"]["deletionTimestamp"].is_null() {
            let options = json!({"propagationPolicy": "Background"});
            found(self.api.send(Method::DELETE, path, JSON, &options).await)?;
        } else if is_overdue {
            self.release(path, &current, is_of_kubernetes).await?;
        }
        Ok(false)
    }

    /// Removes an object's finalizers, but for those to `keep`.
    async fn release(
        &self,
        path: &str,
        object: &Value,
        keep: fn(&str) -> bool,
    ) -> Result<(), Refused> {
        let metadata = &object["metadata"];
        let all = metadata["finalizers"]
            .as_array()
            .map_or(&[][..], Vec::as_slice);
        let kept: Vec<_> = all
            .iter()
            .filter(|name| name.as_str().is_some_and(keep))
            .collect();
        if kept.len() < all.len() {
            let version = &metadata["resourceVersion"];
            let patch = json!({"metadata": {"resourceVersion": version, "finalizers": kept}});
            found(self.api.send(Method::PATCH, path, MERGE, &patch).await)?;
        }
        Ok(())
    }

    /// Releases what the case's programs have made in its namespace. Some kinds cannot be listed,
    /// and whatever else fails shows as a namespace that stays.
    async fn release_namespace(&self) {
        let kinds = self.api.discover().await.unwrap_or_default();
        for kind in kinds.iter().filter(|kind| kind.namespaced) {
            let collection = kind.path(&self.isolation.namespace);
            let list: Value = self.api.get(&collection).await.unwrap_or_default();
            let objects = list["items"].as_array().into_iter().flatten();
            for object in
                objects.filter(|object| !object["metadata"]["deletionTimestamp"].is_null())
            {
                let path = format!("{collection}/{}", name_of(object));
                let _ = self.release(&path, object, is_of_kubernetes).await;
            }
        }
    }

    /// Pods that are being deleted on the case's nodes need not wait for a node that may be down,
    /// for a long grace period, or for a finalizer.
    async fn remove_pods(&self) -> Result<(), Refused> {
        let collection = format!("/api/v1/namespaces/{}/pods", self.isolation.namespace);
        let pods: Value = self.api.get(&collection).await?;
        for pod in pods["items"].as_array().into_iter().flatten() {
            let is_ours = pod["spec"]["nodeName"]
                .as_str()
                .is_none_or(|node| node.starts_with(&self.isolation.prefix));
            if is_ours && !pod["metadata"]["deletionTimestamp"].is_null() {
                let path = format!("{collection}/{}", name_of(pod));
                found(
                    self.api
                        .send(
                            Method::DELETE,
                            &path,
                            JSON,
                            &json!({"gracePeriodSeconds": 0}),
                        )
                        .await,
                )?;
                if let Some(pod) = found(self.api.get::<Value>(&path).await)? {
                    self.release(&path, &pod, |_| false).await?;
                }
            }
        }
        Ok(())
    }

    /// Events about nodes are not in the case's namespace. Any that stay expire by themselves.
    pub async fn remove_node_events(&self) {
        let collection = "/api/v1/namespaces/default/events";
        let events = self
            .api
            .get::<Value>(&format!(
                "{collection}?fieldSelector=involvedObject.kind%3DNode"
            ))
            .await;
        let events = events.unwrap_or_default();
        for event in events["items"].as_array().into_iter().flatten() {
            if event["involvedObject"]["name"]
                .as_str()
                .is_some_and(|node| node.starts_with(&self.isolation.prefix))
            {
                let _ = self
                    .api
                    .send(
                        Method::DELETE,
                        &format!("{collection}/{}", name_of(event)),
                        JSON,
                        &json!({}),
                    )
                    .await;
            }
        }
    }
}

/// The cluster removes these itself, once it has freed a volume, a load balancer or the like.
fn is_of_kubernetes(finalizer: &str) -> bool {
    let domain = format!(".{}", finalizer.split('/').next().unwrap_or_default());
    domain.ends_with(".kubernetes.io") || domain.ends_with(".apiextensions.k8s.io")
}

fn not_removed(left: &[String], why: &str) -> Failure {
    Cause::Environment.because(format!("could not remove {}: {why}", left.join(", ")))
}
