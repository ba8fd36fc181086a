//! Reads of the objects that pods refer to. Nodes share those of ConfigMaps and Secrets.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use fauxlet_model::api::{AllocatedDevice, ApiError, Datum, Object, ObjectKind, ObjectRef, Pod};
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::OnceCell;
use tokio::time::Instant;

use super::call::{self, parse};
use super::watch::Page;
use super::{Class, Cluster, Connection};

const FRESH: Duration = Duration::from_secs(1);
/// For what every pod mounts and nobody edits.
const FRESH_IF_STABLE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Reads(Mutex<HashMap<ObjectRef, Arc<OnceCell<Answer>>>>);

struct Answer {
    result: Result<Arc<Object>, ApiError>,
    expires: Instant,
}

impl Reads {
    /// The read that is under way or still fresh, or else a new one.
    fn share(&self, object: &ObjectRef) -> Arc<OnceCell<Answer>> {
        let now = Instant::now();
        let usable = |cell: &Arc<OnceCell<Answer>>| match cell.get() {
            Some(answer) => now < answer.expires,
            None => Arc::strong_count(cell) > 1,
        };
        let mut reads = self.0.lock();
        // Old answers make way before the map would grow.
        if reads.len() == reads.capacity() {
            reads.retain(|_, cell| usable(cell));
        }
        let cell = reads.entry(object.clone()).or_default();
        if !usable(cell) {
            *cell = Arc::default();
        }
        cell.clone()
    }
}

impl Cluster {
    /// The pods that have no node, from the server's cache.
    pub async fn unbound_pods(&self) -> Result<Vec<Arc<Pod>>, ApiError> {
        let list = call::PODS
            .all()
            .with("fieldSelector", "spec.nodeName=")
            .with("resourceVersion", "0");
        let body = self.shared.writer.send(Class::Watch, list.get()).await?;
        Ok(parse::<Page>(&body)?.objects().map(Arc::new).collect())
    }

    /// The devices of a ResourceClaim.
    pub async fn allocation(
        &self,
        namespace: &str,
        name: &str,
    ) -> Result<Vec<AllocatedDevice>, ApiError> {
        let get = call::CLAIMS.within(namespace).named(name).get();
        let claim: Object = parse(&self.shared.writer.send(Class::Watch, get).await?)?;
        Ok(claim.status.allocation.unwrap_or_default().devices.results)
    }
}

pub async fn read(shared: &Connection, object: ObjectRef) -> Result<Arc<Object>, ApiError> {
    match object.kind {
        ObjectKind::ConfigMap | ObjectKind::Secret => {}
        ObjectKind::PodAnnotations => return annotations(&fetch(shared, &object).await?),
        _ => return parse(&fetch(shared, &object).await?),
    }
    let answer = || async {
        let body = fetch(shared, &object).await;
        let fresh = body.as_ref().map(|body| freshness(&object, body));
        Answer {
            expires: Instant::now() + fresh.unwrap_or_default(),
            result: body.and_then(|body| parse(&body)),
        }
    };
    let cell = shared.reads.share(&object);
    cell.get_or_init(answer).await.result.clone()
}

async fn fetch(shared: &Connection, object: &ObjectRef) -> Result<Bytes, ApiError> {
    let resource = match object.kind {
        ObjectKind::ConfigMap => call::CONFIG_MAPS,
        ObjectKind::Secret => call::SECRETS,
        ObjectKind::PersistentVolumeClaim => call::VOLUME_CLAIMS,
        ObjectKind::PersistentVolume => call::VOLUMES,
        ObjectKind::CsiDriver => call::CSI_DRIVERS,
        ObjectKind::VolumeAttachment => call::ATTACHMENTS,
        ObjectKind::ResourceClaim => call::CLAIMS,
        ObjectKind::PodAnnotations => call::PODS,
        ObjectKind::Services => {
            // From the server's cache, as a kubelet's list is.
            let list = call::SERVICES
                .within(&object.name)
                .with("resourceVersion", "0");
            return shared.writer.send(Class::Pod, list.get()).await;
        }
    };
    let get = resource.within(&object.namespace).named(&object.name).get();
    shared.writer.send(Class::Pod, get).await
}

fn annotations(pod: &[u8]) -> Result<Arc<Object>, ApiError> {
    #[derive(Deserialize)]
    struct Pod {
        metadata: Meta,
    }
    #[derive(Deserialize)]
    struct Meta {
        #[serde(default)]
        annotations: BTreeMap<String, Datum>,
    }
    let data = parse::<Pod>(pod)?.metadata.annotations;
    Ok(Arc::new(Object {
        data,
        ..Object::default()
    }))
}

fn freshness(object: &ObjectRef, body: &[u8]) -> Duration {
    #[derive(Deserialize)]
    struct Secret {
        r#type: String,
    }
    let stable = match object.kind {
        ObjectKind::Secret => {
            parse(body).is_ok_and(|it: Secret| it.r#type == "kubernetes.io/service-account-token")
        }
        _ => object.name == "kube-root-ca.crt",
    };
    if stable { FRESH_IF_STABLE } else { FRESH }
}
