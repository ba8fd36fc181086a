//! What no recording of a real kubelet shows of CSI volumes.

use serde_json::json;

use crate::sim::bench::{Bench, pod_with, with};
use crate::{Call, CsiCall, Input};

fn mounted() -> Bench {
    let mut bench = Bench::new();
    let volume = json!({"metadata": {"name": "pv"}, "spec": {"csi": {"driver": "disks", "volumeHandle": "h"}}});
    bench.server.objects.extend([
        (
            "data".into(),
            json!({"spec": {"volumeName": "pv"}, "status": {"phase": "Bound"}}),
        ),
        ("pv".into(), volume),
        (
            "disks".into(),
            json!({"spec": {"attachRequired": false, "volumeLifecycleModes": ["Persistent"]}}),
        ),
    ]);
    let pod = pod_with(json!({"volumeMounts": [{"name": "v", "mountPath": "/v"}]}));
    let volumes = json!([{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]);
    bench.apply("a", with(pod, json!({"spec": {"volumes": volumes}})));
    assert!(bench.main("a")["state"]["running"].is_object());
    bench
}

fn unpublishes(bench: &Bench) -> usize {
    bench
        .plugins
        .count(|it| matches!(it, Call::Csi { call, .. } if matches!(**call, CsiCall::Unpublish(_))))
}

#[test]
fn a_failing_unpublish_backs_off_to_two_minutes() {
    let mut bench = mounted();
    bench.plugins.fails = true;
    bench.delete("a", 1);
    bench.wait(600.0);
    assert_eq!((unpublishes(&bench), bench.server.pods.len()), (12, 1));
    bench.plugins.fails = false;
    bench.wait(122.0);
    assert!(bench.server.pods.is_empty() && bench.model.disk().mounts.is_empty());
}

#[test]
fn a_shutdown_waits_for_an_unpublish_until_its_time_is_up() {
    for fails in [false, true] {
        let mut bench = mounted();
        bench.plugins.fails = fails;
        bench.send(Input::ShutDown);
        bench.wait(10.0);
        assert_eq!(bench.model.has_shut_down(), !fails);
        bench.wait(15.0);
        assert!(bench.model.has_shut_down());
    }
}
