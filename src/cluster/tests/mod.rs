//! Tests of the whole module, and what they share.

mod api_server;
mod credentials;
mod inbox;
mod nodes;
mod ownership;
mod scripted;
mod server;
mod table;

use std::path::PathBuf;
use std::time::Duration;

use fauxlet_model::api::{Event, PodRef, Time, Update};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Class, Cluster, Session};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

async fn within<T>(what: &str, work: impl Future<Output = T>) -> T {
    let outcome = tokio::time::timeout(PATIENCE, work).await;
    outcome.unwrap_or_else(|_| panic!("timed out waiting for {what}"))
}

async fn until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    within(what, async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
}

async fn next(session: &mut Session) -> Update {
    within("an update", session.next()).await
}

/// Skips updates until one matches, and gives the value after the arrow, if any.
macro_rules! update {
    ($session:expr, $pattern:pat $(if $guard:expr)? $(=> $value:expr)?) => {
        loop {
            let next = $crate::cluster::tests::within(stringify!($pattern), $session.next());
            match next.await {
                $pattern $(if $guard)? => break $($value)?,
                _ => {}
            }
        }
    };
}
use update;

/// How many requests of a class were sent.
fn sent(cluster: &Cluster, class: Class) -> u64 {
    let requests = cluster.stats().requests.into_iter();
    let of_class = requests.filter(|((own, _), _)| *own == class);
    of_class.map(|(_, count)| count).sum()
}

fn write_kubeconfig(dir: &TempDir, cluster: Value, user: Value) -> PathBuf {
    let kubeconfig = json!({
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": user}],
    });
    let path = dir.path().join("kubeconfig");
    std::fs::write(&path, kubeconfig.to_string()).unwrap();
    path
}

pub(super) fn node_event(message: &str) -> Event {
    Event {
        pod: None,
        field_path: None,
        node_uid: None,
        warning: false,
        reason: "Tested".into(),
        message: message.into(),
        time: Time::from_unix(Duration::from_secs(1_800_000_000)),
    }
}

pub(super) fn pod_event(name: &str) -> Event {
    let pod = PodRef {
        namespace: "default".into(),
        name: name.into(),
        uid: name.into(),
    };
    Event {
        pod: Some(pod),
        ..node_event("about a pod")
    }
}
