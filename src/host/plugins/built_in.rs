//! Runs the built-in drivers, with what they need of the API server.

use std::convert::Infallible;
use std::sync::Arc;

use fauxlet_formats::PluginKind;
use fauxlet_plugins::DraDriver;
use fauxlet_plugins::csi::{CsiDriver, Storage};
use fauxlet_plugins::dra::{self, Api, ApiError, DIGEST_ANNOTATION, View};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::Setup;
use super::context::Context;
use super::managed::{Managed, Program};
use super::name::Name;
use super::storages::topology;
use crate::cluster::{Link, Slice};

/// Has a built-in driver's slices lose the devices that faults remove, and taint those with a fatal Xid.
pub fn show_faults(context: &Context, plugin: &Managed) {
    let Program::Driver(driver, name) = &plugin.program else {
        return;
    };
    let overlay = context
        .faults
        .overlay(&Name::new(PluginKind::DraDriver, Arc::clone(name)));
    let numbered = driver.devices().ids().into_iter().enumerate();
    let removed = numbered.filter(|(index, id)| overlay.is_removed(*index, id));
    // The IDs are the driver's own, so it knows them all.
    let _ = driver
        .devices()
        .set_removed(&Vec::from_iter(removed.map(|(_, id)| id)));
    let taint = |xid: u32| json!({"key": format!("{name}/xid"), "value": xid.to_string(), "effect": "NoSchedule"});
    driver
        .devices()
        .set_taints(overlay.xids.into_iter().map(|(id, xid)| (id, taint(xid))));
}

/// The driver's own word lags behind the faults and the cache, so those are asked too.
pub fn is_published(context: &Context, driver: &DraDriver, name: &Arc<str>) -> bool {
    *driver.published().borrow()
        && view(&context.setup, name).is_some_and(|it| driver.is_shown_by(&it))
}

/// Runs a driver, and shows it its slices as the link has them.
pub async fn serve_driver(context: &Context, driver: &DraDriver, name: &str) -> Infallible {
    let link = &context.setup.link;
    let (mut changes, mut published) = (link.changes(), driver.published());
    let api = Arc::new(LinkApi {
        link: link.clone(),
        view: watch::Sender::new(view(&context.setup, name)),
    });
    let follow = async {
        loop {
            tokio::select! {
                Ok(()) = changes.changed() => drop(api.view.send_replace(view(&context.setup, name))),
                Ok(()) = published.changed() => {}
                else => return std::future::pending().await,
            }
            context.changed.notify_one();
        }
    };
    tokio::select! {
        never = driver.clone().serve(context.sockets.clone(), api.clone()) => never,
        never = follow => never,
    }
}

/// Runs a CSI driver, once there is a Node whose labels say where it is.
pub async fn serve_csi_driver(context: &Context, storage: &Storage) -> Infallible {
    let (setup, mut changes) = (&context.setup, context.setup.link.changes());
    let settings = setup
        .storages
        .settings(&setup.pool, storage.name())
        .cloned()
        .unwrap_or_default();
    let topology = loop {
        match setup.own_node() {
            Some(node) => break topology(&settings, &node),
            // The link holds the sender.
            None => drop(changes.changed().await),
        }
    };
    let driver = CsiDriver {
        storage: storage.clone(),
        node: setup.node.clone(),
        max_volumes: settings.max_volumes,
        topology,
    };
    driver.serve(context.sockets.clone(), None).await
}

fn view(setup: &Setup, driver: &str) -> Option<View> {
    let node = setup.own_node()?;
    let summary = |slice: &Arc<Slice>| dra::Slice {
        name: slice.metadata.name.to_string(),
        generation: slice.pool_generation,
        digest: (slice.metadata.annotations.get(DIGEST_ANNOTATION))
            .map(|digest| digest.to_string())
            .unwrap_or_default(),
    };
    Some(View {
        node_uid: node.metadata.uid.to_string(),
        slices: setup.link.slices(driver).iter().map(summary).collect(),
    })
}

struct LinkApi {
    link: Link,
    view: watch::Sender<Option<View>>,
}

#[dra::async_trait]
impl Api for LinkApi {
    fn view(&self) -> watch::Receiver<Option<View>> {
        self.view.subscribe()
    }

    async fn claim(&self, namespace: &str, name: &str) -> Result<Value, ApiError> {
        Ok(self.link.read_claim(namespace, name).await?)
    }

    async fn write_slice(&self, _: &str, slice: String) -> Result<(), ApiError> {
        Ok(self.link.write_slice(&slice).await?)
    }

    async fn delete_slice(&self, name: &str) -> Result<(), ApiError> {
        Ok(self.link.delete_slice(name).await?)
    }

    async fn ensure_class(&self, _: &str, class: String) -> Result<(), ApiError> {
        let class = serde_json::from_str(&class)?;
        Ok(self.link.ensure_device_class(class).await?)
    }
}
