//! Requests that are no node's, about objects of any kind.

use fauxlet_model::api::ApiError;
use k8s_openapi::Metadata;
use kube::api::ObjectMeta;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::call::{Call, Resource, Target, found, parse};
use super::{Class, Cluster};

/// A kind whose version is `v1`.
pub trait Object: Metadata<Ty = ObjectMeta> + DeserializeOwned {}

impl<K: Metadata<Ty = ObjectMeta> + DeserializeOwned> Object for K {}

fn collection<K: Object>(namespace: &str) -> Target {
    Resource {
        group: K::GROUP,
        plural: K::URL_PATH_SEGMENT,
    }
    .within(namespace)
}

fn target<K: Object>(object: &K) -> Target {
    let ObjectMeta {
        namespace, name, ..
    } = object.metadata();
    collection::<K>(namespace.as_deref().unwrap_or_default())
        .named(name.as_deref().unwrap_or_default())
}

impl Cluster {
    /// Reads an object that is in no namespace.
    pub async fn read<K: Object>(&self, name: &str) -> Result<Option<K>, ApiError> {
        let body = self
            .shared
            .writer
            .send(Class::Pod, collection::<K>("").named(name).get());
        found(body.await)?.map(|body| parse(&body)).transpose()
    }

    /// It is no error if one of that name exists.
    pub async fn create<K: Object>(&self, body: Value) -> Result<(), ApiError> {
        let namespace = body["metadata"]["namespace"].as_str().unwrap_or_default();
        match self
            .change(collection::<K>(namespace).post(body.to_string()))
            .await
        {
            Err(error) if error.is_conflict() => Ok(()),
            outcome => outcome,
        }
    }

    /// A strategic merge patch of this very object, or of its status if `body` has one.
    pub async fn patch<K: Object>(&self, object: &K, mut body: Value) -> Result<(), ApiError> {
        let target = if body["status"].is_null() {
            target(object)
        } else {
            target(object).named("status")
        };
        body["metadata"]["uid"] = object.metadata().uid.clone().into();
        self.change(target.patch(body.to_string())).await
    }

    pub async fn delete_object<K: Object>(&self, object: &K) -> Result<(), ApiError> {
        self.change(target(object).delete(object.metadata().uid.as_deref().unwrap_or_default()))
            .await
    }

    async fn change(&self, call: Call) -> Result<(), ApiError> {
        found(self.shared.writer.send(Class::Pod, call).await).map(drop)
    }
}
