//! The StorageClass `standard`, which is the default unless another is.

use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::DEFAULT_CSI_DRIVER;
use fauxlet_model::api::{ApiError, FLEET_LABEL};
use k8s_openapi::api::storage::v1::StorageClass;
use kube::ResourceExt;
use kube::runtime::reflector::ObjectRef;
use serde_json::json;

use super::{annotation, done, later};
use crate::fleet::Error;
use crate::fleet::running::Core;

const RESTORE_PERIOD: Duration = Duration::from_secs(5);
const NAME: &str = "standard";
const DEFAULT: [&str; 2] = [
    "storageclass.kubernetes.io/is-default-class",
    "storageclass.beta.kubernetes.io/is-default-class",
];
/// Tells a class that has made way for another from one that a user has demoted.
const ASIDE: &str = "fauxlet.dev/stepped-aside";

fn is_default(class: &StorageClass) -> bool {
    DEFAULT
        .iter()
        .any(|key| annotation(class, key) == Some("true"))
}

async fn create(core: &Core) -> Result<(), ApiError> {
    // On a cluster of others it becomes the default once it is known that no other is.
    let mark = if core.plane().is_some() {
        DEFAULT[0]
    } else {
        ASIDE
    };
    let class = json!({
        "metadata": {"name": NAME, "labels": {FLEET_LABEL: core.name}, "annotations": {mark: "true"}},
        "provisioner": DEFAULT_CSI_DRIVER,
        "volumeBindingMode": "WaitForFirstConsumer",
        "allowVolumeExpansion": true,
    });
    core.cluster.create::<StorageClass>(class).await
}

/// Makes the class if the fleet is to have it, and removes that of an earlier run if not.
pub async fn ensure(core: &Core) -> Result<(), Error> {
    let (cluster, is_wanted) = (&core.cluster, core.host.settings.has_default_class);
    let ensure = async {
        // Elsewhere, a fleet that wants no class may not even read one.
        if !is_wanted && core.plane().is_none() {
            return Ok(());
        }
        match cluster.read::<StorageClass>(NAME).await? {
            Some(class) if !is_wanted && core.has_labelled(&class) => cluster.delete_object(&class).await?,
            Some(class) if is_wanted && class.provisioner != DEFAULT_CSI_DRIVER && core.plane().is_none() => core.warn(
                "volume-failed",
                format!("the cluster has a StorageClass {NAME} of its own; for these nodes, make one whose provisioner is {DEFAULT_CSI_DRIVER}"),
            ),
            None if is_wanted => create(core).await?,
            _ => {}
        }
        Ok::<_, ApiError>(())
    };
    ensure.await.map_err(|error| {
        Error::Environment(format!("cannot set up the StorageClass {NAME}: {error}"))
    })
}

pub(super) async fn keep(core: &Arc<Core>) {
    if !core.host.settings.has_default_class {
        return;
    }
    let controller = core.controller::<StorageClass>();
    let classes = controller.store();
    // Fleets on one cluster share the class of the first, which takes it along when it stops.
    let known = classes.clone();
    let restore = async {
        while core.plane().is_none() {
            tokio::time::sleep(RESTORE_PERIOD).await;
            if known.get(&ObjectRef::new(NAME)).is_none() {
                let _logged = create(core).await;
            }
        }
    };
    let serve = move |_, core: Arc<Core>| {
        let has_rival = classes
            .find(|it| it.name_any() != NAME && is_default(it))
            .is_some();
        let own = classes
            .get(&ObjectRef::new(NAME))
            .filter(|it| core.has_labelled(&**it));
        async move {
            let is_wrong = |it: &Arc<StorageClass>| {
                if has_rival {
                    is_default(it)
                } else {
                    annotation(&**it, ASIDE).is_some()
                }
            };
            if let Some(own) = own.filter(is_wrong) {
                let marks = json!({DEFAULT[0]: (!has_rival).to_string(), ASIDE: has_rival.then_some("true")});
                core.cluster
                    .patch(&*own, json!({"metadata": {"annotations": marks}}))
                    .await?;
            }
            // Nothing is called for a class that has been deleted.
            if has_rival { later() } else { done() }
        }
    };
    tokio::join!(core.control(controller, serve), restore);
}
