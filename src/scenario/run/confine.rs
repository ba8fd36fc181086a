//! Keeps the pods of a case's namespace on the case's nodes, whoever makes them.
//!
//! An ordinary API server can be made to change a pod only through a LimitRange: a webhook needs a
//! way to this process, and mutating policies are too new. So:
//!
//! - A LimitRange makes every container ask for a resource that only the case's nodes have. No
//!   other node then fits, so none is chosen, preempted on or added by an autoscaler.
//! - The toleration of their taint is added to each pod once it exists, as Kubernetes allows.
//! - A validating policy refuses what goes around the scheduler: a `nodeName`, or a binding.

use std::collections::BTreeSet;
use std::pin::pin;
use std::time::Duration;

use fauxlet_model::api::FLEET_LABEL;
use futures::{FutureExt, StreamExt, stream};
use http::Method;
use kube::api::DynamicObject;
use kube::runtime::{WatchStreamExt, watcher};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::api::{JSON, MERGE, RETRY_PAUSE, Refused, found};
use super::isolation::{tolerate, tolerates};
use super::query::name_of;
use super::stage::Stage;
use crate::scenario::outcome::{Cause, Failure};

const ADMISSION: &str = "admissionregistration.k8s.io/v1";
/// The kinds that make up a policy.
const POLICY: [&str; 2] = [
    "validatingadmissionpolicies",
    "validatingadmissionpolicybindings",
];
/// From this minor version on, they are served by default.
const STABLE_POLICIES: u32 = 30;
/// An API server loads policies once a second.
const LOADING: Duration = Duration::from_secs(10);

impl Stage<'_> {
    /// Sets the rules of the case's namespace, which must have no pod yet.
    pub async fn confine(&self) -> Result<(), Failure> {
        let limits = json!([{"type": "Container", "default": {self.isolation.resource(): "1"}}]);
        let range = json!({"metadata": {"name": "fauxlet"}, "spec": {"limits": limits}});
        let path = format!("{}/limitranges", self.namespace_path());
        self.write(Method::POST, &path, JSON, &range).await?;
        if let Err(why) = self.add_policy().await {
            self.note(format!(
                "this cluster cannot refuse a pod that names or is bound to a node outside the case, \
                 so one may run there until it is found and deleted: {why}"
            ));
        }
        Ok(())
    }

    fn namespace_path(&self) -> String {
        format!("/api/v1/namespaces/{}", self.isolation.namespace)
    }

    async fn add_policy(&self) -> Result<(), String> {
        if self.fleet.kubernetes().minor < STABLE_POLICIES {
            return Err(format!("that takes Kubernetes 1.{STABLE_POLICIES}"));
        }
        let (name, prefix) = (&self.isolation.namespace, &self.isolation.prefix);
        let namespace = self.api.get::<Value>(&self.namespace_path()).await;
        let uid = namespace.map_err(|refusal| refusal.message)?["metadata"]["uid"].take();
        // With this, the policy goes even if someone else has to delete the namespace.
        let owner = json!({"apiVersion": "v1", "kind": "Namespace", "name": name, "uid": uid});
        let metadata =
            json!({"name": name, "labels": {FLEET_LABEL: name}, "ownerReferences": [owner]});
        let message = format!(
            "a pod of this test may run only on its own nodes, whose names begin with {prefix}"
        );
        let node = "request.kind.kind == 'Binding' ? object.target.name : has(object.spec.nodeName) ? object.spec.nodeName : ''";
        let policy = json!({
            "matchConstraints": {
                "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": name}},
                "resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"],
                    "resources": ["pods", "pods/binding", "bindings"]}],
            },
            "variables": [{"name": "node", "expression": node}],
            "validations": [{"expression": format!("variables.node == '' || variables.node.startsWith('{prefix}')"),
                "message": message, "reason": "Forbidden"}],
        });
        let binding = json!({"policyName": name, "validationActions": ["Deny"]});
        for (kind, spec) in POLICY.into_iter().zip([policy, binding]) {
            let (path, object) = (
                format!("/apis/{ADMISSION}/{kind}"),
                json!({"metadata": metadata, "spec": spec}),
            );
            let made = self.write(Method::POST, &path, JSON, &object).await;
            made.map_err(|refusal| refusal.message)?;
        }
        self.await_refusal(&message).await
    }

    /// Waits until the policy is in force. Admission comes before the search for the pod.
    async fn await_refusal(&self, message: &str) -> Result<(), String> {
        let path = format!("{}/pods/probe/binding?dryRun=All", self.namespace_path());
        let probe = json!({"metadata": {"name": "probe"}, "target": {"name": "outside"}});
        let deadline = Instant::now() + LOADING;
        loop {
            let answer = self.write(Method::POST, &path, JSON, &probe).await;
            match found(answer) {
                Err(refusal) if refusal.message.contains(message) => return Ok(()),
                _ if Instant::now() < deadline => sleep(RETRY_PAUSE).await,
                Err(refusal) => return Err(refusal.message),
                Ok(_) => {
                    return Err("its API server does not enforce admission policies".to_owned());
                }
            }
        }
    }

    /// For when the namespace is gone. If this fails, the garbage collector does it.
    pub async fn remove_policy(&self) {
        for kind in POLICY.into_iter().rev() {
            let path = format!("/apis/{ADMISSION}/{kind}/{}", self.isolation.namespace);
            let _ = self.api.send(Method::DELETE, &path, JSON, &json!({})).await;
        }
    }

    /// Does `work`, and meanwhile lets the pods and DaemonSets that others make onto the case's
    /// nodes. Fails if a pod gets onto another.
    pub async fn ushering<T>(&self, work: impl Future<Output = T>) -> Result<T, Failure> {
        if !self.isolation.is_shared() {
            return Ok(work.await);
        }
        let over = CancellationToken::new();
        let work = work.inspect(|_| over.cancel()).map(Ok);
        let ((), done) = tokio::try_join!(self.usher(&over), work)?;
        self.check_for_strays().await.map(|()| done)
    }

    /// Ends only between two objects, since a stray that it has deleted is not found again.
    async fn usher(&self, over: &CancellationToken) -> Result<(), Failure> {
        let mut watches = Vec::new();
        for name in ["pods", "daemonsets.apps"] {
            let kind = self.api.kind(name).await?;
            let (client, namespace) = (self.api.client.clone(), &self.isolation.namespace);
            let api =
                kube::Api::<DynamicObject>::namespaced_with(client, namespace, &kind.resource);
            let objects = watcher(api, watcher::Config::default())
                .default_backoff()
                .applied_objects();
            watches.push(
                objects
                    .map(move |object| (kind.path(namespace), object))
                    .boxed(),
            );
        }
        let objects = stream::select_all(watches).take_until(over.cancelled());
        let (mut objects, mut tied) = (pin!(objects), BTreeSet::new());
        while let Some((collection, object)) = objects.next().await {
            let Ok(object) = object.map(|object| json!(object)) else {
                continue;
            };
            let path = format!("{collection}/{}", name_of(&object));
            match object["spec"]["template"].is_object() {
                true => self.tie_daemon_set(&path, &object, &mut tied).await?,
                false => self.usher_pod(&path, &object).await?,
            }
        }
        Ok(())
    }

    /// Finds a stray that [`Self::usher`] has not heard of yet.
    async fn check_for_strays(&self) -> Result<(), Failure> {
        let collection = format!("{}/pods", self.namespace_path());
        let pods: Value = self.api.get(&collection).await?;
        for pod in pods["items"].as_array().into_iter().flatten() {
            self.usher_pod(&format!("{collection}/{}", name_of(pod)), pod)
                .await?;
        }
        Ok(())
    }

    async fn usher_pod(&self, path: &str, pod: &Value) -> Result<(), Failure> {
        match pod["spec"]["nodeName"].as_str() {
            Some(node) if !node.starts_with(&self.isolation.prefix) => {
                found(self.write(Method::DELETE, path, JSON, &json!({})).await)?;
                Err(Cause::Step.because(format!(
                    "pod/{} was put on {node}, which is not one of the case's nodes, and has been deleted",
                    name_of(pod)
                )))
            }
            None if !tolerates(&pod["spec"]) => {
                let mut spec = json!({"tolerations": pod["spec"]["tolerations"]});
                tolerate(&mut spec);
                self.amend(path, pod, spec).await.map(drop)
            }
            _ => Ok(()),
        }
    }

    /// Its controller chooses nodes by the template. That is changed only once, so as not to fight
    /// with an operator that changes it back.
    async fn tie_daemon_set(
        &self,
        path: &str,
        set: &Value,
        tied: &mut BTreeSet<String>,
    ) -> Result<(), Failure> {
        let (uid, pod) = (
            set["metadata"]["uid"].to_string(),
            &set["spec"]["template"]["spec"],
        );
        if !tolerates(pod) && !tied.contains(&uid) {
            let mut spec = json!({"tolerations": pod["tolerations"]});
            self.isolation.tie(&mut spec);
            let done = self
                .amend(path, set, json!({"template": {"spec": spec}}))
                .await?;
            tied.extend(done.then_some(uid));
        }
        Ok(())
    }

    /// Merges `spec` into this version of an object. False if there is a newer one, or none.
    async fn amend(&self, path: &str, object: &Value, spec: Value) -> Result<bool, Failure> {
        let version = &object["metadata"]["resourceVersion"];
        let patch = json!({"metadata": {"resourceVersion": version}, "spec": spec});
        match self.write(Method::PATCH, path, MERGE, &patch).await {
            Err(Refused {
                code: Some(404 | 409),
                ..
            }) => Ok(false),
            other => Ok(other.map(|_| true)?),
        }
    }
}
