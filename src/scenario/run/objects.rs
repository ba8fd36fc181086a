//! The steps that change objects: `apply`, `patch`, `delete` and `evict`.

use std::time::Duration;

use fauxlet_formats::format_duration;
use futures::{StreamExt, TryStreamExt, stream};
use http::Method;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::api::{JSON, RETRY_PAUSE, Refused, found};
use super::isolation::visit;
use super::query::{Query, name_of};
use super::stage::Stage;
use crate::scenario::file::{Evict, Patch, Target};
use crate::scenario::outcome::{Cause, Failure};

/// How long a new namespace may take to get its service account, or a busy server to make room.
const SETTLING: Duration = Duration::from_secs(60);
/// How many objects one step changes at once.
const CONCURRENCY: usize = 16;
/// From this minor version on, a server-side apply knows the default of a port's protocol, and
/// takes a number for a quantity.
const LENIENT_APPLY: u32 = 20;
/// From this minor version on, an Eviction is in `policy/v1`.
const STABLE_EVICTION: u32 = 22;

impl Stage<'_> {
    /// A server-side apply, so that applying again also removes what the manifest has dropped.
    pub async fn apply(&self, mut object: Value) -> Result<(), Failure> {
        let kind = self.api.kind_of(&object).await?;
        let namespace = self
            .isolation
            .namespace_for(object["metadata"]["namespace"].as_str())
            .to_owned();
        self.isolation.manifest(&mut object);
        if self.fleet.kubernetes().minor < LENIENT_APPLY {
            spell_out_protocols(&mut object);
            quote_quantities(&mut object);
        }
        let name = Some(name_of(&object)).filter(|name| !name.is_empty());
        let name = name.map(|name| self.object_name(&kind, &namespace, name));
        if let Some(Value::Object(metadata)) = object.get_mut("metadata") {
            metadata.remove("namespace");
            metadata.extend(
                kind.namespaced
                    .then(|| ("namespace".to_owned(), json!(namespace))),
            );
            metadata.extend(name.iter().map(|name| ("name".to_owned(), json!(name))));
        }
        self.follow(&kind, None).await;
        let collection = kind.path(&namespace);
        let made = match name {
            Some(name) => {
                let path = format!("{collection}/{name}");
                // Recorded first, as the step may be interrupted before the answer comes.
                if self.isolation.is_shared()
                    && found(self.api.get::<Value>(&path).await)?.is_none()
                {
                    self.created.lock().push(path.clone());
                }
                let path = format!("{path}?fieldManager=fauxlet-test&force=true");
                self.write(
                    Method::PATCH,
                    &path,
                    "application/apply-patch+yaml",
                    &object,
                )
                .await?
            }
            None => {
                let made = self
                    .write(
                        Method::POST,
                        &format!("{collection}?fieldValidation=Strict"),
                        JSON,
                        &object,
                    )
                    .await?;
                let path = format!("{collection}/{}", name_of(&made));
                self.created.lock().push(path);
                made
            }
        };
        self.seen.lock().saw(&kind, &made);
        if self.created.lock().last() == Some(&format!("{collection}/{}", name_of(&made))) {
            self.follow(&kind, Some(name_of(&made))).await;
        }
        if kind.resource.kind == "Secret" && kind.is_built_in() {
            self.fleet.history().learn_secret(&made);
        }
        Ok(())
    }

    pub async fn patch(&self, mut patch: Patch) -> Result<(), Failure> {
        self.isolation.patch(&mut patch.body);
        let subresource = patch
            .subresource
            .as_ref()
            .map(|name| format!("/{name}"))
            .unwrap_or_default();
        let send = async |query: &Query, object: &Value| {
            let path = format!(
                "{}{subresource}?fieldValidation=Strict",
                query.path_of(name_of(object))
            );
            self.write(Method::PATCH, &path, patch.content_type, &patch.body)
                .await?;
            Ok(())
        };
        self.for_each(&patch.target, send).await
    }

    pub async fn delete(&self, target: &Target, grace: Option<u64>) -> Result<(), Failure> {
        let send =
            async |query: &Query, object: &Value| self.delete_one(query, object, grace).await;
        self.for_each(target, send).await
    }

    /// Deletes those of a manifest's objects that are there, of which there must be some. The last
    /// goes first, as it may be in an earlier one's namespace, or of its kind.
    pub async fn delete_objects(
        &self,
        objects: &[Value],
        grace: Option<u64>,
    ) -> Result<(), Failure> {
        let mut found_any = false;
        for object in objects.iter().rev() {
            let text = |key: &str| object["metadata"][key].as_str().map(str::to_owned);
            let nameless = || {
                Cause::File.because(format!(
                    "a {} with no name cannot be deleted",
                    object["kind"]
                ))
            };
            let target = Target {
                name: Some(text("name").ok_or_else(nameless)?),
                namespace: text("namespace"),
                ..Target::default()
            };
            let query = self.query_of(self.api.kind_of(object).await?, &target);
            for object in self.list(&query).await? {
                found_any = true;
                self.delete_one(&query, &object, grace).await?;
            }
        }
        found_any
            .then_some(())
            .ok_or_else(|| Cause::Step.because("found none of the objects"))
    }

    async fn delete_one(
        &self,
        query: &Query,
        object: &Value,
        grace: Option<u64>,
    ) -> Result<(), Failure> {
        let options = json!({"gracePeriodSeconds": grace, "propagationPolicy": "Background"});
        let path = query.path_of(name_of(object));
        found(self.write(Method::DELETE, &path, JSON, &options).await)?;
        Ok(())
    }

    pub async fn evict(&self, evict: &Evict) -> Result<(), Failure> {
        let deadline = Instant::now() + evict.within;
        let version = if self.fleet.kubernetes().minor < STABLE_EVICTION {
            "policy/v1beta1"
        } else {
            "policy/v1"
        };
        let send = async |query: &Query, pod: &Value| {
            let name = name_of(pod);
            let path = format!("{}/eviction", query.path_of(name));
            // A StatefulSet's next pod has the same name.
            let options = json!({"preconditions": {"uid": pod["metadata"]["uid"]}});
            let body = json!({"apiVersion": version, "kind": "Eviction", "metadata": {"name": name}, "deleteOptions": options});
            loop {
                let problem = match self.write(Method::POST, &path, JSON, &body).await {
                    Err(refusal) if !is_for_budget(&refusal) => match refusal.code {
                        Some(404 | 409) if !evict.refused => return Ok(()),
                        _ => return Err(refusal.into()),
                    },
                    Ok(_) if evict.refused => format!(
                        "expected the eviction of pod/{name} to be refused, but it was allowed"
                    ),
                    Ok(_) => return Ok(()),
                    Err(_) if evict.refused => return Ok(()),
                    Err(refusal) if Instant::now() >= deadline => {
                        format!(
                            "pod/{name} was not evicted within {}: {}",
                            format_duration(evict.within),
                            refusal.message
                        )
                    }
                    Err(_) => {
                        sleep(RETRY_PAUSE).await;
                        continue;
                    }
                };
                return Err(Cause::Check.because(problem));
            }
        };
        self.for_each(&evict.target, send).await
    }

    /// Acts on each object of a target, of which there must be some.
    async fn for_each(
        &self,
        target: &Target,
        act: impl AsyncFn(&Query, &Value) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let query = self.query(target).await?;
        let objects = self.list(&query).await?;
        if objects.is_empty() {
            return Err(Cause::Step.because(format!("found no {target}")));
        }
        stream::iter(&objects)
            .map(Ok)
            .try_for_each_concurrent(CONCURRENCY, |object| act(&query, object))
            .await
    }

    /// Sends a write, and again while the refusal is one that passes by itself.
    pub async fn write(
        &self,
        method: Method,
        path: &str,
        content_type: &str,
        body: &Value,
    ) -> Result<Value, Refused> {
        let deadline = Instant::now() + SETTLING;
        loop {
            match self
                .api
                .send(method.clone(), path, content_type, body)
                .await
            {
                Err(refusal) if will_pass(&refusal) && Instant::now() < deadline => {
                    sleep(RETRY_PAUSE).await
                }
                result => return result,
            }
        }
    }
}

fn is_for_budget(refusal: &Refused) -> bool {
    refusal.code == Some(429) && refusal.message.contains("disruption budget")
}

fn will_pass(refusal: &Refused) -> bool {
    let signs = ["serviceaccount \"default\" not found", "No API token found"];
    refusal.code == Some(429) && !is_for_budget(refusal)
        || signs.iter().any(|sign| refusal.message.contains(sign))
}

fn quote_quantities(object: &mut Value) {
    visit(object, &mut |key, value| {
        let parts = value
            .as_object_mut()
            .filter(|_| key == "resources")
            .into_iter()
            .flatten();
        let lists = parts.filter(|(part, _)| ["requests", "limits"].contains(&part.as_str()));
        let amounts = lists
            .filter_map(|(_, list)| list.as_object_mut())
            .flat_map(|list| list.values_mut());
        for amount in amounts.filter(|amount| amount.is_number()) {
            *amount = amount.to_string().into();
        }
    });
}

fn spell_out_protocols(object: &mut Value) {
    let port_key = if object["kind"] == "Service" {
        "port"
    } else {
        "containerPort"
    };
    visit(object, &mut |key, value| {
        let ports = value
            .as_array_mut()
            .filter(|_| key == "ports")
            .into_iter()
            .flatten();
        for port in ports
            .filter_map(Value::as_object_mut)
            .filter(|port| port.contains_key(port_key))
        {
            port.entry("protocol").or_insert("TCP".into());
        }
    });
}
