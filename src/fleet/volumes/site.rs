//! A built-in driver's controller, as it is reached on behalf of one node.

use std::collections::BTreeMap;
use std::sync::Arc;

use fauxlet_formats::{CsiDriver, Rpc};
use fauxlet_model::api::Seed;
use fauxlet_plugins::csi::{Controller, Storage};
use fauxlet_proto::csi::controller_client::ControllerClient;
use fauxlet_proto::transport::Routes;
use prost::Message;
use serde::Serialize;
use tonic::{Request, Response, Status};

use crate::fleet::nodes::Member;
use crate::fleet::running::Core;
use crate::host::plugins::{ControllerPort, topology};

pub struct Site {
    pub storage: Storage,
    /// Empty if the node has left the fleet.
    pub node: Arc<str>,
    pub topology: BTreeMap<String, String>,
    settings: CsiDriver,
    port: ControllerPort,
    seed: Seed,
}

impl Core {
    /// The node of this name, if this fauxlet plays it.
    pub(super) fn player_of(&self, node: &str) -> Option<Arc<Member>> {
        self.roster
            .read()
            .find(node)
            .filter(|it| !it.is_lost())
            .cloned()
    }

    /// Unset unless the node has a Node, and that driver built in.
    pub(super) fn site(&self, member: &Member, driver: &str) -> Option<Site> {
        let settings = self.host.storages.settings(&member.pool, driver)?;
        Some(Site {
            node: member.name.clone(),
            topology: topology(settings, &*self.cluster.node(&member.name)?),
            settings: settings.clone(),
            port: member.handle.controller_port.clone(),
            ..self.site_of_no_node(driver)?
        })
    }

    pub(super) fn site_of_no_node(&self, driver: &str) -> Option<Site> {
        Some(Site {
            storage: self.host.storages.find(driver)?,
            node: Arc::default(),
            topology: BTreeMap::new(),
            settings: CsiDriver::default(),
            port: ControllerPort::default(),
            seed: Seed::of(self.seed),
        })
    }

    /// That of this node, or else of none.
    pub(super) fn site_or_none(&self, node: &str, driver: &str) -> Option<Site> {
        let own = self.player_of(node).and_then(|it| self.site(&it, driver));
        own.or_else(|| self.site_of_no_node(driver))
    }
}

impl Site {
    /// Makes a call after its delay, which is drawn for the `claim`'s name.
    pub async fn call<Q, R, F>(
        &self,
        (rpc, claim): (Rpc, &str),
        message: Q,
        send: impl FnOnce(ControllerClient<Routes>, Request<Q>) -> F,
    ) -> Result<R, String>
    where
        Q: Message + Default + Serialize,
        R: Message + Default + Serialize,
        F: Future<Output = Result<Response<R>, Status>>,
    {
        let delays = &self.settings.delays;
        let delay = match rpc {
            Rpc::CreateVolume => delays.provision,
            Rpc::ControllerPublishVolume => delays.attach,
            Rpc::ControllerUnpublishVolume => delays.detach,
            Rpc::ControllerExpandVolume => delays.expand,
            _ => delays.delete,
        };
        tokio::time::sleep(delay.sample(&mut self.seed.text(claim).text(rpc.name()).rng())).await;
        let client = ControllerClient::new(
            Controller {
                storage: self.storage.clone(),
                only_node: None,
            }
            .routes(),
        );
        self.port
            .call((self.storage.name(), rpc), message, |request| {
                send(client, request)
            })
            .await
    }
}
