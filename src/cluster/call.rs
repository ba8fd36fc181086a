//! One HTTP request to the API server, as data, and the reading of its answer.

use std::time::Duration;

use crate::http_client::encode;
use bytes::Bytes;
use fauxlet_model::api::{ApiError, PodRef};
use http::Method;
use http::header::{ACCEPT, CONTENT_TYPE};
use kube::client::Body;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

/// A kind of object, in the version that every supported server has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resource {
    pub group: &'static str,
    pub plural: &'static str,
}

/// Before 1.34, the same objects are under `v1beta1`.
pub const DRA_API: &str = "/apis/resource.k8s.io/v1";

pub const NODES: Resource = Resource::new("", "nodes");
pub const PODS: Resource = Resource::new("", "pods");
pub const EVENTS: Resource = Resource::new("", "events");
pub const CONFIG_MAPS: Resource = Resource::new("", "configmaps");
pub const SECRETS: Resource = Resource::new("", "secrets");
pub const SERVICES: Resource = Resource::new("", "services");
pub const VOLUME_CLAIMS: Resource = Resource::new("", "persistentvolumeclaims");
pub const VOLUMES: Resource = Resource::new("", "persistentvolumes");
pub const LEASES: Resource = Resource::new("coordination.k8s.io", "leases");
pub const CSI_DRIVERS: Resource = Resource::new("storage.k8s.io", "csidrivers");
pub const CSI_NODES: Resource = Resource::new("storage.k8s.io", "csinodes");
pub const ATTACHMENTS: Resource = Resource::new("storage.k8s.io", "volumeattachments");
pub const STORAGE_CLASSES: Resource = Resource::new("storage.k8s.io", "storageclasses");
pub const CLAIMS: Resource = Resource::new("resource.k8s.io", "resourceclaims");
pub const SLICES: Resource = Resource::new("resource.k8s.io", "resourceslices");
pub const DEVICE_CLASSES: Resource = Resource::new("resource.k8s.io", "deviceclasses");
pub const ACCESS_REVIEWS: Resource =
    Resource::new("authorization.k8s.io", "selfsubjectaccessreviews");
pub const SUBJECT_REVIEWS: Resource = Resource::new("authorization.k8s.io", "subjectaccessreviews");
pub const TOKEN_REVIEWS: Resource = Resource::new("authentication.k8s.io", "tokenreviews");

impl Resource {
    const fn new(group: &'static str, plural: &'static str) -> Self {
        Self { group, plural }
    }

    /// The collection in a namespace, or in the whole cluster if that is empty.
    pub fn within(self, namespace: &str) -> Target {
        let root = Target(Ok(match self.group {
            "" => "/api/v1".to_owned(),
            group => format!("/apis/{group}/v1"),
        }));
        match namespace {
            "" => root.named(self.plural),
            _ => root.named("namespaces").named(namespace).named(self.plural),
        }
    }

    pub fn all(self) -> Target {
        self.within("")
    }

    /// An object that is in no namespace.
    pub fn named(self, name: &str) -> Target {
        self.all().named(name)
    }
}

/// A path and query, or why there can be none.
#[derive(Clone, Debug)]
pub struct Target(Result<String, ApiError>);

impl Target {
    /// Goes down to an object or a subresource. Pods may refer to any text, so it is checked.
    pub fn named(self, name: &str) -> Self {
        Self(self.0.and_then(|mut path| {
            if matches!(name, "" | "." | "..") || name.contains(['/', '%']) {
                return Err(bad_request(format!("invalid resource name {name:?}")));
            }
            path.push('/');
            path.extend(encode(name));
            Ok(path)
        }))
    }

    pub fn with(self, parameter: &str, value: &str) -> Self {
        Self(self.0.map(|mut path| {
            path.push(if path.contains('?') { '&' } else { '?' });
            path.push_str(parameter);
            path.push('=');
            path.extend(encode(value));
            path
        }))
    }

    /// Keeps the objects whose fields have these values.
    pub fn with_fields(self, fields: &[(&str, &str)]) -> Self {
        let term = |(field, value): &(&str, &str)| {
            let value = value.replace('\\', r"\\").replace(',', r"\,");
            format!("{field}={}", value.replace('=', r"\="))
        };
        let terms: Vec<_> = fields.iter().map(term).collect();
        self.with("fieldSelector", &terms.join(","))
    }

    pub fn get(self) -> Call {
        self.call(Method::GET, String::new())
    }

    pub fn post(self, body: String) -> Call {
        self.call(Method::POST, body)
    }

    pub fn put(self, body: String) -> Call {
        self.call(Method::PUT, body)
    }

    /// A strategic merge patch.
    pub fn patch(self, body: String) -> Call {
        self.call(Method::PATCH, body)
    }

    /// Deletes the object with no grace period, provided that it has this UID.
    pub fn delete(self, uid: &str) -> Call {
        let options = json!({"gracePeriodSeconds": 0, "preconditions": {"uid": uid}});
        self.call(Method::DELETE, options.to_string())
    }

    /// Deletes the object, provided that it has this resource version.
    pub fn delete_version(self, version: u64) -> Call {
        let options = json!({"preconditions": {"resourceVersion": version.to_string()}});
        self.call(Method::DELETE, options.to_string())
    }

    pub fn delete_collection(self) -> Call {
        self.call(Method::DELETE, String::new())
    }

    fn call(self, method: Method, body: String) -> Call {
        Call {
            method,
            target: self,
            body: body.into(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Call {
    method: Method,
    target: Target,
    body: Bytes,
}

impl Call {
    /// A GET of a path that is no resource's.
    pub fn path(path: &'static str) -> Self {
        Target(Ok(path.to_owned())).get()
    }

    pub fn to_request(&self, has_beta_dra: bool) -> Result<http::Request<Body>, ApiError> {
        let mut path = self.target.0.clone()?;
        if has_beta_dra && path.starts_with(DRA_API) {
            path.insert_str(DRA_API.len(), "beta1");
        }
        let content_type = match self.method {
            Method::PATCH => "application/strategic-merge-patch+json",
            _ => "application/json",
        };
        http::Request::builder()
            .method(self.method.clone())
            .uri(path)
            .header(ACCEPT, "application/json")
            .header(CONTENT_TYPE, content_type)
            .body(self.body.clone().into())
            .map_err(bad_request)
    }
}

impl std::fmt::Display for Call {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let target = self.target.0.as_deref().unwrap_or_default();
        let path = target.split('?').next().unwrap_or_default();
        write!(f, "{} {path}", self.method)
    }
}

/// The owner reference that makes an object go with its Node.
pub fn node_owner(name: &str, uid: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Node", "name": name, "uid": uid})
}

pub fn parse<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T, ApiError> {
    // One check of the whole text is quicker than one for each string.
    let parsed = match std::str::from_utf8(body) {
        Ok(text) => serde_json::from_str(text),
        Err(_) => serde_json::from_slice(body),
    };
    parsed.map_err(|error| unanswered(format!("cannot read the API server's answer: {error}")))
}

/// The resource version in an object or a watch event, found without reading the rest. The server
/// writes it before any map whose keys are a user's.
pub fn peek_version(body: &[u8]) -> Option<u64> {
    const KEY: &[u8] = br#""resourceVersion":""#;
    let at = body.windows(KEY.len()).position(|window| window == KEY)?;
    let digits = body[at + KEY.len()..].split(|byte| *byte == b'"').next()?;
    std::str::from_utf8(digits).ok()?.parse().ok()
}

/// Turns "not found" into `None`.
pub fn found<T>(result: Result<T, ApiError>) -> Result<Option<T>, ApiError> {
    match result {
        Err(error) if error.is_not_found() => Ok(None),
        result => result.map(Some),
    }
}

/// The failure of a request that got no usable answer.
pub fn unanswered(message: impl ToString) -> ApiError {
    ApiError {
        code: None,
        message: message.to_string(),
    }
}

pub fn timed_out(limit: Duration) -> ApiError {
    unanswered(format!("no answer within {limit:?}"))
}

/// The failure of a request that is not worth sending.
pub fn bad_request(message: impl ToString) -> ApiError {
    ApiError {
        code: Some(400),
        message: message.to_string(),
    }
}

/// Whether the answer to a delete with no grace period shows that the object is gone.
pub(super) fn left_nothing(answer: &Result<Bytes, ApiError>) -> bool {
    #[derive(Deserialize)]
    struct Remains {
        metadata: Finalizers,
    }
    #[derive(Deserialize)]
    struct Finalizers {
        #[serde(default)]
        finalizers: Vec<IgnoredAny>,
    }
    match answer {
        Ok(body) => parse(body).is_ok_and(|it: Remains| it.metadata.finalizers.is_empty()),
        Err(error) => error.is_not_found(),
    }
}

pub fn pod_target(pod: &PodRef) -> Target {
    PODS.within(&pod.namespace).named(&pod.name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_not_taken_from_inside_a_string() {
        let body = br#"{"metadata":{"name":"\"resourceVersion\":\"1\"","resourceVersion":"27"}}"#;
        assert_eq!(peek_version(body), Some(27));
        assert_eq!(peek_version(br#"{"resourceVersion":"a1"}"#), None);
        assert_eq!(peek_version(br#"{"resourceVersion":""#), None);
    }

    #[test]
    fn a_name_cannot_lead_to_another_object() {
        let uri = |name| {
            let request = SECRETS.within("a").named(name).get().to_request(false);
            request.map(|it| it.uri().to_string()).map_err(|it| it.code)
        };
        let escaped = "/api/v1/namespaces/a/secrets/x%3Fwatch%3D1%20%C3%A9";
        assert_eq!(uri("x?watch=1 é").unwrap(), escaped);
        for name in ["", ".", "..", "../../b/secrets/x", "%2e%2e"] {
            assert_eq!(uri(name), Err(Some(400)), "{name:?}");
        }
    }
}
