//! What gets through a node's gate and waits in its inbox, in virtual time.

use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::DurationRange;
use fauxlet_model::api::Update;
use futures::FutureExt;
use tokio::time::Instant;

use super::table::pod;
use crate::cluster::gate::Port;
use crate::cluster::inbox::{Inbox, News};

async fn synced() -> (Port, Arc<Inbox>) {
    let (port, inbox) = (Port::new("node"), Arc::default());
    port.listen(&inbox);
    port.tell(News::Node(None));
    assert!(inbox.next().now_or_never().is_none());
    let (node, pods) = (None, vec![pod("old", 1)]);
    port.tell(News::Synced { node, pods });
    assert!(matches!(inbox.next().await, Update::Synced { .. }));
    (port, inbox)
}

#[test]
fn delays_follow_from_the_seed_alone() {
    let [min, max] = [1, 9].map(Duration::from_secs);
    let delays = |seed| {
        let gate = crate::cluster::Gate {
            partitioned: false,
            delay: Some((DurationRange { min, max }, seed)),
        };
        [0, 1].map(|turn| gate.delay_of(turn))
    };
    assert_eq!(delays(7), delays(7));
    assert_ne!(delays(7), delays(8));
    assert_ne!(delays(7)[0], delays(7)[1]);
}

fn delay(port: &Port, min: u64, max: u64) {
    let [min, max] = [min, max].map(Duration::from_secs);
    port.set(|gate| gate.delay = Some((DurationRange { min, max }, 0)));
}

async fn next_version(inbox: &Inbox) -> u64 {
    match inbox.next().await {
        Update::Pods { changed, .. } => changed[0].metadata.resource_version,
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn a_slow_reader_gets_only_the_net_change() {
    let (port, inbox) = synced().await;
    for version in 1..=100 {
        port.tell(News::PodChanged(pod("busy", version)));
        port.tell(News::PodAdded(pod(version, version)));
        port.tell(News::PodGone(version.to_string().into()));
    }
    port.tell(News::PodChanged(pod("old", 2)));
    port.tell(News::PodGone("old".into()));
    let Update::Pods { changed, gone } = inbox.next().await else {
        panic!("expected pods");
    };
    assert_eq!(
        (changed, gone),
        (vec![pod("busy", 100)], vec!["old".into()])
    );
    assert!(inbox.next().now_or_never().is_none());
}

#[tokio::test(start_paused = true)]
async fn delayed_news_is_late_and_in_order() {
    let (port, inbox) = synced().await;
    delay(&port, 10, 20);
    let start = Instant::now();
    for version in 1..=50 {
        port.tell(News::PodChanged(pod("old", version)));
        tokio::time::advance(Duration::from_millis(100)).await;
    }
    let mut last = 0;
    while last < 50 {
        let version = next_version(&inbox).await;
        assert!(version > last);
        let told = Duration::from_millis(100 * (version - 1));
        assert!((10..=20).contains(&(start.elapsed() - told).as_secs()));
        last = version;
    }
}

#[tokio::test(start_paused = true)]
async fn the_end_of_a_delay_lets_everything_through() {
    let (port, inbox) = synced().await;
    delay(&port, 3600, 3600);
    port.tell(News::PodChanged(pod("old", 2)));
    assert!(inbox.next().now_or_never().is_none());
    port.set(|gate| gate.delay = None);
    assert_eq!(next_version(&inbox).now_or_never(), Some(2));
}
