//! Requests for objects of any kind, which is found as kubectl finds it.

use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::nearest;
use http::header::CONTENT_TYPE;
use http::{Method, Request};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIResourceList;
use kube::api::{ApiResource, DynamicObject};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout};

use super::openapi::Schema;
use crate::scenario::outcome::{Cause, Failure};

pub const JSON: &str = "application/json";
pub const MERGE: &str = "application/merge-patch+json";

/// The API server gives up on most requests after 34 s.
pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(35);
/// How long a kind may take to be served after its definition is applied.
const DISCOVERY_PATIENCE: Duration = Duration::from_secs(10);
pub const RETRY_PAUSE: Duration = Duration::from_millis(200);

/// A kind in one version.
#[derive(Clone, Debug)]
pub struct Kind {
    pub resource: ApiResource,
    pub namespaced: bool,
    /// The kind, its plural and its short names, in lower case.
    aliases: Vec<String>,
}

impl Kind {
    /// The path of its objects in a namespace, which a kind without namespaces ignores.
    pub fn path(&self, namespace: &str) -> String {
        let namespace = Some(namespace).filter(|_| self.namespaced);
        <DynamicObject as kube::Resource>::url_path(&self.resource, namespace)
    }

    /// Whether it is one of Kubernetes' own.
    pub fn is_built_in(&self) -> bool {
        fauxlet_history::is_built_in(&self.resource.group)
    }

    /// Whether `text` is `NAME`, `NAME.GROUP` or `NAME.VERSION.GROUP` for it.
    fn is_called(&self, text: &str) -> bool {
        let ApiResource { group, version, .. } = &self.resource;
        let (name, rest) = text.split_once('.').unwrap_or((text, group));
        let in_group = format!("{group}.").starts_with(&format!("{rest}."))
            || rest == format!("{version}.{group}");
        in_group && self.aliases.iter().any(|alias| alias == name)
    }
}

/// A request that the API server refused, or did not answer.
#[derive(Debug)]
pub struct Refused {
    pub code: Option<u16>,
    pub message: String,
}

impl From<kube::Error> for Refused {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => Self {
                code: Some(status.code),
                message: status.message,
            },
            other => Self {
                code: None,
                message: other.to_string(),
            },
        }
    }
}

impl From<Refused> for Failure {
    fn from(Refused { code, message }: Refused) -> Self {
        let cause = match code {
            None => {
                return Cause::Environment
                    .because(format!("the API server did not answer: {message}"));
            }
            Some(400 | 405 | 415 | 422) => Cause::File,
            // This is how a server-side apply reports an unknown or mistyped field.
            Some(500) if message.contains("failed to create typed patch object") => Cause::File,
            Some(403) if message.contains("\" cannot ") => Cause::Environment,
            Some(403 | 404 | 409) => Cause::Step,
            Some(_) => Cause::Environment,
        };
        let is_boolean =
            ["Value:true", "Value:false", "unmarshal bool"].map(|sign| message.contains(sign));
        let hint = match is_boolean.contains(&true) && message.contains("string") {
            true => {
                "\nas for kubectl, y, n, yes, no, on and off are booleans unless they have quotes"
            }
            false => "",
        };
        cause.because(format!("the API server refused: {message}{hint}"))
    }
}

/// Turns "not found" into `None`.
pub fn found<T>(result: Result<T, Refused>) -> Result<Option<T>, Refused> {
    match result {
        Err(Refused {
            code: Some(404), ..
        }) => Ok(None),
        other => other.map(Some),
    }
}

pub struct Api {
    pub client: kube::Client,
    /// The core group first, and each group's preferred version before its others.
    kinds: Mutex<Vec<Kind>>,
    openapi: Mutex<Arc<Value>>,
}

impl Api {
    pub fn new(client: kube::Client) -> Self {
        Self {
            client,
            kinds: Mutex::default(),
            openapi: Mutex::default(),
        }
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Refused> {
        self.request(Request::get(path).body(Vec::new())).await
    }

    pub async fn send(
        &self,
        method: Method,
        path: &str,
        content_type: &str,
        body: &Value,
    ) -> Result<Value, Refused> {
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header(CONTENT_TYPE, content_type);
        self.request(request.body(body.to_string().into())).await
    }

    pub async fn request<T: DeserializeOwned>(
        &self,
        request: Result<Request<Vec<u8>>, impl ToString>,
    ) -> Result<T, Refused> {
        let request = request.map_err(|error| Refused {
            code: Some(400),
            message: error.to_string(),
        })?;
        let silence = |_| Refused {
            code: None,
            message: format!("nothing came in {REQUEST_TIMEOUT:?}"),
        };
        Ok(timeout(REQUEST_TIMEOUT, self.client.request(request))
            .await
            .map_err(silence)??)
    }

    /// The schemas of all kinds. They take megabytes, so they are fetched again only for a `kind`
    /// that is new.
    pub async fn openapi(&self, kind: &Kind) -> Result<Arc<Value>, Refused> {
        let mut document = self.openapi.lock().clone();
        if Schema::of(&kind.resource, &document).is_none() {
            document = self.get("/openapi/v2").await?;
            *self.openapi.lock() = document.clone();
        }
        Ok(document)
    }

    /// Whether [`Self::kind`] would find one at once.
    pub async fn serves(&self, text: &str) -> Result<bool, Failure> {
        let text = text.to_lowercase();
        Ok(self
            .discover()
            .await?
            .iter()
            .any(|kind| kind.is_called(&text)))
    }

    /// The kind that kubectl would take `text` for.
    pub async fn kind(&self, text: &str) -> Result<Kind, Failure> {
        let text = text.to_lowercase();
        self.find(|kind| kind.is_called(&text))
            .await?
            .ok_or_else(|| {
                let kinds = self.kinds.lock();
                let near = nearest(
                    &text,
                    kinds
                        .iter()
                        .flat_map(|kind| &kind.aliases)
                        .map(String::as_str),
                );
                let hint = near
                    .map(|name| format!("; did you mean {name}?"))
                    .unwrap_or_default();
                Cause::File.because(format!("the cluster has no kind {text:?}{hint}"))
            })
    }

    /// The kind of a manifest.
    pub async fn kind_of(&self, object: &Value) -> Result<Kind, Failure> {
        let (version, name) = (&object["apiVersion"], &object["kind"]);
        let found =
            self.find(|kind| *version == kind.resource.api_version && *name == kind.resource.kind);
        found.await?.ok_or_else(|| {
            Cause::File.because(format!("the cluster has no kind {name} in {version}"))
        })
    }

    async fn find(&self, wanted: impl Fn(&Kind) -> bool) -> Result<Option<Kind>, Failure> {
        let deadline = Instant::now() + DISCOVERY_PATIENCE;
        let known = || self.kinds.lock().iter().find(|kind| wanted(kind)).cloned();
        while known().is_none() && Instant::now() < deadline {
            let kinds = self.discover().await?;
            *self.kinds.lock() = kinds;
            if known().is_none() {
                sleep(RETRY_PAUSE).await;
            }
        }
        Ok(known())
    }

    /// Every kind that is served now.
    pub async fn discover(&self) -> Result<Vec<Kind>, Failure> {
        let mut lists: Vec<APIResourceList> = vec![self.get("/api/v1").await?];
        let groups: Value = self.get("/apis").await?;
        let mut paths = Vec::new();
        for group in groups["groups"].as_array().into_iter().flatten() {
            let versions = group["versions"].as_array().into_iter().flatten();
            for version in std::iter::once(&group["preferredVersion"]).chain(versions) {
                paths.extend(
                    version["groupVersion"]
                        .as_str()
                        .map(|name| format!("/apis/{name}")),
                );
            }
        }
        paths.dedup();
        // As with kubectl, an aggregated API that is down must not hide the others.
        let answers = futures::future::join_all(paths.iter().map(|path| self.get(path))).await;
        lists.extend(answers.into_iter().flatten());
        Ok(lists.iter().flat_map(kinds_in).collect())
    }
}

fn kinds_in(list: &APIResourceList) -> impl Iterator<Item = Kind> {
    let api_version = &list.group_version;
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let resources = list
        .resources
        .iter()
        .filter(|resource| !resource.name.contains('/'));
    resources.map(move |resource| {
        let names = [&resource.kind, &resource.name, &resource.singular_name].into_iter();
        Kind {
            resource: ApiResource {
                group: group.to_owned(),
                version: version.to_owned(),
                api_version: api_version.clone(),
                kind: resource.kind.clone(),
                plural: resource.name.clone(),
            },
            namespaced: resource.namespaced,
            aliases: names
                .chain(resource.short_names.iter().flatten())
                .map(|name| name.to_lowercase())
                .collect(),
        }
    })
}
