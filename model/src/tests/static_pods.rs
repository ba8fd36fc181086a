//! What the recordings of static pods cannot show.

use fauxlet_formats::StaticPod;
use serde_json::json;

use crate::Input;
use crate::api::Phase;
use crate::sim::bench::Bench;

#[test]
fn a_static_pod_starts_after_a_reboot_without_the_api_server() {
    let pod = json!({"metadata": {"name": "web"}, "spec": {"containers": [{"name": "main", "image": "box:1"}]}});
    let mut bench = Bench::of(|pool| pool.static_pods = vec![StaticPod(pod)]);
    bench.send(Input::CutPower);
    bench.is_cut_off = true;
    bench.send(Input::StartKubelet);
    assert!(bench.model.holdings().pods.is_empty());
    bench.wait(10.0);
    let pods = bench.model.holdings().pods;
    assert_eq!(
        (pods[0].name.as_str(), pods[0].phase),
        ("web-node-0", Phase::Running)
    );
}
