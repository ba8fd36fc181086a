//! Faults on device plugins, and which faults are refused.

use super::fake::{Fake, register};
use super::*;
use crate::host::plugins::Which;

const BUILT_IN: &str = "devicePlugins: [{resource: example.com/gpu, count: 3}]";
const ALL: &str = "gpu-0 gpu-1 gpu-2";

async fn running(transport: &str) -> Rig {
    let mut rig = Rig::start(&format!("{{{BUILT_IN}, transport: {transport}}}")).await;
    rig.plugins.start(Which::All);
    assert_eq!(rig.devices().await, ALL);
    rig
}

#[tokio::test]
async fn counts_outlast_other_faults_and_reboots() {
    let mut rig = running("unix").await;
    rig.inject("plugin-error, rpc: Allocate, skip: 1, times: 2, code: Internal, message: no");
    assert!(rig.allocate("gpu-0").await.is_ok());
    let other = rig.inject("plugin-delay, rpc: Allocate, delay: 1ms");
    let failed = Err("rpc error: code = Internal desc = no".into());
    assert_eq!(rig.allocate("gpu-0").await, failed);
    rig.heal(other);

    rig.plugins.power_off().await;
    rig.restart_kubelet();
    rig.plugins.start(Which::All);
    rig.devices().await;
    assert_eq!(rig.allocate("gpu-0").await, failed);
    assert!(rig.allocate("gpu-0").await.is_ok());
    assert_eq!(rig.count("Allocate"), 4);
}

#[tokio::test]
async fn a_hung_call_waits_for_every_fault_that_holds_it() {
    let mut rig = running("unix").await;
    let holds = [(); 2].map(|()| rig.inject("plugin-delay, rpc: Allocate"));
    let call = tokio::spawn(rig.allocate("gpu-0"));
    until(|| rig.count("Allocate") == 1).await;
    rig.heal(holds[0]);
    // A round trip that starts later gives the call time to end, if it could.
    let pre_start = rig.plugins.call(Call::PreStart {
        resource: RESOURCE.into(),
        devices: vec!["gpu-0".into()],
    });
    assert_eq!(pre_start.await, Ok(Reply::PreStarted));
    assert_eq!(rig.last_call("Allocate")["open"], true);
    rig.heal(holds[1]);
    assert!(call.await.unwrap().is_ok());
}

#[tokio::test]
async fn a_fault_is_not_published_before_its_event() {
    let mut rig = running("memory").await;
    let faults = [
        "device-unhealthy",
        "device-removed",
        "plugin-crash",
        "plugin-error, rpc: ListAndWatch",
    ];
    for fault in faults {
        rig.changed_to(Plugins::is_published).await;
        let id = rig.inject(fault);
        assert!(!rig.plugins.is_published(), "{fault}");
        rig.event().await;
        rig.changed_to(Plugins::is_published).await;
        rig.heal(id);
        assert!(!rig.plugins.is_published(), "{fault}");
        assert_eq!(rig.devices().await, ALL);
    }
}

#[tokio::test]
async fn overlays_overlap_and_end_in_any_order() {
    let mut rig = running("memory").await;
    let removed = rig.inject("device-removed, devices: [0]");
    assert_eq!(rig.devices().await, "gpu-1 gpu-2");
    let one = rig.inject("device-unhealthy, devices: [1]");
    assert_eq!(rig.devices().await, "gpu-1! gpu-2");
    let all = rig.inject("device-unhealthy, resource: example.com/gpu");
    assert_eq!(rig.devices().await, "gpu-1! gpu-2!");
    rig.heal(removed);
    assert_eq!(rig.devices().await, "gpu-0! gpu-1! gpu-2!");
    rig.heal(all);
    rig.restart_kubelet();
    assert_eq!(rig.devices().await, "gpu-0 gpu-1! gpu-2");
    rig.heal(one);
    assert_eq!(rig.devices().await, ALL);
    assert_eq!(rig.sockets.list("").unwrap(), [] as [PathBuf; 0]);
}

#[tokio::test]
async fn a_built_in_plugin_comes_back_after_each_fault() {
    for transport in ["unix", "memory"] {
        let mut rig = running(transport).await;
        let faults = ["plugin-crash", "plugin-error, rpc: ListAndWatch"];
        for (fault, restarts) in faults.into_iter().zip(1..) {
            let fault = rig.inject(fault);
            rig.disconnected().await;
            assert!(rig.plugins.is_up(Which::All) && !rig.plugin().registered);
            rig.heal(fault);
            assert!(!rig.plugins.is_up(Which::All));
            assert_eq!(rig.devices().await, ALL);
            assert_eq!(rig.plugin().restarts, restarts);
        }
    }
}

#[tokio::test]
async fn a_stream_fails_only_so_many_times() {
    let mut rig = Rig::start(&format!("{{{BUILT_IN}, kubelet: {{timeScale: 100}}}}")).await;
    rig.plugins.start(Which::All);
    rig.devices().await;
    rig.inject("plugin-error, rpc: ListAndWatch, times: 2");
    rig.disconnected().await;
    assert!(matches!(rig.event().await, PluginEvent::Connected { .. }));
    rig.disconnected().await;
    assert_eq!(rig.devices().await, ALL);
    assert_eq!(rig.count("ListAndWatch"), 3);
}

#[tokio::test]
async fn a_plugin_started_by_hand_comes_back_without_registering() {
    let mut rig = Rig::start("{}").await;
    let fake = Fake::new("one");
    let _serving = fake.serve_and_register(&rig.sockets).await;
    rig.devices().await;
    for fault in ["plugin-crash", "plugin-error, rpc: ListAndWatch"] {
        let fault = rig.inject(fault);
        rig.disconnected().await;
        rig.heal(fault);
        assert_eq!(rig.devices().await, "a b");
    }
    for fault in ["plugin-crash", "plugin-error, rpc: GetDevicePluginOptions"] {
        let fault = rig.inject(fault);
        rig.restart_kubelet();
        let _serving = fake.serve(&rig.sockets, "device-plugins/one.sock");
        let refused = register(&rig.sockets, "v1beta1", RESOURCE, "one.sock").await;
        assert!(refused.unwrap_err().starts_with("failed to"));
        rig.heal(fault);
        assert_eq!(rig.devices().await, "a b");
    }
}

#[tokio::test]
async fn faults_that_cannot_work_are_refused_while_the_node_is_off() {
    let pool = format!("{{{BUILT_IN}, draDrivers: [{{count: 1}}], kubelet: {{version: '1.34'}}}}");
    let mut rig = Rig::start(&pool).await;
    rig.plugins.power_off().await;
    for (fault, why) in [
        (
            "plugin-crash, resource: example.com/gpus",
            "nearest is the device plugin example.com/gpu",
        ),
        ("plugin-crash, driver: other", "it has no driver other"),
        (
            "device-removed, devices: [3]",
            "it has no device 3; there are 3",
        ),
        (
            "device-removed, devices: [gpu2]",
            "the nearest is \"gpu-2\"",
        ),
        (
            "device-unhealthy, driver: gpu.example.com",
            "ResourceHealthStatus",
        ),
        ("plugin-error, rpc: PreStartContainer", "set its preStart"),
        (
            "plugin-error, rpc: GetInfo, resource: example.com/gpu",
            "through kubelet.sock",
        ),
    ] {
        let refusal = rig.plugins.fitness(&action(fault)).expect_err(fault).1;
        assert!(refusal.contains(why), "{refusal}");
    }
    for fault in [
        "reboot",
        "device-unhealthy, devices: [2]",
        "plugin-delay, rpc: GetInfo",
    ] {
        assert_eq!(rig.plugins.fitness(&action(fault)).err(), None, "{fault}");
    }
}

#[tokio::test]
async fn an_outside_driver_keeps_its_devices() {
    let mut rig = Rig::start("{}").await;
    let refusal = |rig: &Rig, fault| rig.plugins.fitness(&action(fault)).err().unwrap().1;
    assert!(refusal(&rig, "plugin-crash").contains("no device plugin or driver"));
    let _serving = Fake::new("one").serve(&rig.sockets, "plugins_registry/one.sock");
    rig.driver_state().await;
    assert!(refusal(&rig, "device-removed").contains("is not built in"));
    assert!(refusal(&rig, "device-unhealthy").contains("the health of no device"));
}
