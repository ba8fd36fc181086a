//! An API server that does not answer. Nodes only wait for it, so the fleet speaks for them.

use std::time::Duration;

use fauxlet_formats::Component;
use fauxlet_history::What;

use super::journal::{Entry, Journal};
use super::nodes::{Member, NodeView};
use crate::cluster::Cluster;

/// The silence that is an outage.
const SILENCE: Duration = Duration::from_secs(10);
const LOOK_INTERVAL: Duration = Duration::from_secs(2);

pub fn is_on(cluster: &Cluster) -> bool {
    cluster.silence() > SILENCE
}

/// A node as it is, which is not ready during an outage.
pub fn view(cluster: &Cluster, member: &Member) -> NodeView {
    let mut view = member.view(cluster);
    if view.state.kubelet_running && is_on(cluster) {
        (view.state.ready, view.state.settled) = (false, false);
        view.state.problem = Some("the API server does not answer".to_owned());
    }
    view
}

/// Tells of the beginning and the end of each outage.
pub async fn keep_telling(cluster: &Cluster, journal: &Journal) {
    let until = async |is_silent: bool| {
        while is_on(cluster) != is_silent {
            tokio::time::sleep(LOOK_INTERVAL).await;
        }
        cluster.history().record(What::Component {
            name: Component::ApiServer,
            up: !is_silent,
        });
    };
    loop {
        until(true).await;
        let message =
            format!("the API server has not answered for {SILENCE:?}, so no node is ready");
        tracing::warn!("{message}");
        journal.record(Entry::new("apiserver-away", message));
        until(false).await;
        let message = "the API server answers again";
        tracing::info!("{message}");
        journal.record(Entry::new("apiserver-back", message.to_owned()));
    }
}
