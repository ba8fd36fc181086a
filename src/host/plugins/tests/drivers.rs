//! DRA drivers that are started by hand.

use DriverState::{Connected, Deregistered, Disconnected};

use super::fake::Fake;
use super::*;

const FAST: &str = "kubelet: {timeScale: 100}";
const SOCKET: &str = "plugins_registry/one.sock";

/// The label of the fake that answers, and the API that it was asked in.
async fn preparer(rig: &Rig) -> String {
    match rig.prepare("uid").await {
        Ok(Reply::Prepared(claims)) => claims["uid"].as_ref().unwrap()[0].device_name.clone(),
        other => panic!("{other:?}"),
    }
}

async fn health(rig: &mut Rig) -> String {
    match rig.event().await {
        PluginEvent::Health { devices, .. } => {
            describe(devices.into_iter().map(|d| (d.device, d.healthy.unwrap())))
        }
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn a_driver_is_spoken_to_in_its_first_known_api() {
    let mut rig = Rig::start("{}").await;
    let mut fake = Fake::new("one");
    let versions = ["v9.DRAPlugin", "v1beta1.DRAPlugin", "v1.DRAPlugin"];
    fake.info.supported_versions = versions.map(String::from).into();
    let _hidden = Fake::new("hidden").serve(&rig.sockets, "plugins_registry/.hidden.sock");
    let _serving = fake.serve(&rig.sockets, "plugins_registry/deep/one.sock");
    assert_eq!(rig.driver_state().await, Connected);
    assert_eq!(fake.status(0).await, "");
    assert_eq!(preparer(&rig).await, "one/v1beta1");
    let unprepared = rig.plugins.call(Call::Unprepare {
        driver: DRIVER.into(),
        claims: vec![claim("uid")],
    });
    let refused = [("uid".into(), Err("busy".into()))].into();
    assert_eq!(unprepared.await, Ok(Reply::Unprepared(refused)));
    assert_eq!(rig.count("GetInfo"), 1);

    rig.sockets
        .remove("plugins_registry/deep/one.sock")
        .unwrap();
    assert_eq!(rig.driver_state().await, Deregistered);
    let error = rig.prepare("uid").await.unwrap_err();
    assert_eq!(error, "DRA driver gpu.example.com is not registered");
}

#[tokio::test]
async fn a_refused_plugin_is_told_why_again_and_again() {
    type Change = fn(&mut Fake);
    let cases: [(Change, &str); 5] = [
        (
            |fake| fake.info.r#type = "Other".into(),
            "no handler registered for plugin type: Other at socket /",
        ),
        (
            |fake| fake.info.supported_versions.clear(),
            "empty list of supported gRPC services (aka supported versions)",
        ),
        (
            |fake| fake.info.supported_versions = vec!["1.0.0".into()],
            r#"(["1.0.0"]) are supported by the kubelet (["v1.DRAPlugin" "v1beta1.DRAPlugin"])"#,
        ),
        (
            |fake| fake.info.r#type = "DevicePlugin".into(),
            "manager version, v1beta1, is not among plugin supported versions [v1.DRAPlugin]",
        ),
        (
            |fake| fake.info.endpoint = "../other/dra.sock".into(),
            "is outside the kubelet root",
        ),
    ];
    for (change, wanted) in cases {
        let rig = Rig::start(FAST).await;
        let mut fake = Fake::new("one");
        change(&mut fake);
        let _serving = fake.serve(&rig.sockets, SOCKET);
        let error = fake.status(1).await;
        assert!(error.starts_with("RegisterPlugin error -- "), "{error}");
        assert!(error.contains(wanted), "{error}");
        assert!(rig.plugins.report().plugins.is_empty());
        assert_eq!(rig.notes.lock().len(), 1);
    }
}

#[tokio::test]
async fn the_kubelet_reconnects_to_an_endpoint_under_the_usual_root() {
    let mut rig = Rig::start(FAST).await;
    let mut fake = Fake::new("one");
    fake.info.endpoint = "/var/lib/kubelet/plugins/one/dra.sock".into();
    let endpoint = fake.serve(&rig.sockets, "plugins/one/dra.sock");
    let _registrar = fake.serve(&rig.sockets, SOCKET);
    assert_eq!(rig.driver_state().await, Connected);

    drop(endpoint);
    assert_eq!(rig.driver_state().await, Disconnected);
    let error = rig.prepare("uid").await.unwrap_err();
    assert!(error.ends_with("connect: connection refused\""), "{error}");

    let _endpoint = Fake::new("two").serve(&rig.sockets, "plugins/one/dra.sock");
    assert_eq!(rig.driver_state().await, Connected);
    assert_eq!(preparer(&rig).await, "two/v1");
}

#[tokio::test]
async fn a_second_instance_joins_replaces_or_is_refused() {
    for (version, serves, after_it) in [
        ("1.33", "new/v1", Some("old/v1")),
        ("1.32", "new/v1", None),
        ("1.31", "old/v1", Some("old/v1")),
    ] {
        let rig = Rig::start(&format!("kubelet: {{version: '{version}'}}")).await;
        let (old, new) = (Fake::new("old"), Fake::new("new"));
        let _old = old.serve(&rig.sockets, SOCKET);
        old.status(0).await;
        let serving = new.serve(&rig.sockets, "plugins_registry/two.sock");
        assert_eq!(new.status(0).await.is_empty(), version != "1.31");
        assert_eq!(preparer(&rig).await, serves);

        drop(serving);
        if version != "1.31" {
            rig.noted("plugin-disconnected").await;
        }
        match after_it {
            Some(label) => assert_eq!(preparer(&rig).await, label),
            None => assert!(rig.prepare("uid").await.is_err()),
        }
    }
}

#[tokio::test]
async fn a_replaced_socket_deregisters_first() {
    let mut rig = Rig::start("{}").await;
    let _old = Fake::new("old").serve(&rig.sockets, SOCKET);
    assert_eq!(rig.driver_state().await, Connected);
    let _new = Fake::new("new").serve(&rig.sockets, SOCKET);
    assert_eq!(rig.driver_state().await, Deregistered);
    assert_eq!(rig.driver_state().await, Connected);
    assert_eq!(preparer(&rig).await, "new/v1");
}

#[tokio::test]
async fn health_passes_through_the_faults() {
    let mut rig = Rig::start("{}").await;
    let mut fake = Fake::new("one");
    fake.has_health = true;
    let _serving = fake.serve(&rig.sockets, SOCKET);
    rig.driver_state().await;
    assert_eq!(health(&mut rig).await, "a b");
    let unhealthy = rig.inject("device-unhealthy, devices: [1]");
    assert_eq!(health(&mut rig).await, "a b!");
    fake.devices.send_replace("b".into());
    assert_eq!(health(&mut rig).await, "b!");
    rig.heal(unhealthy);
    assert_eq!(health(&mut rig).await, "a b");

    let error = rig.inject("plugin-error, rpc: NodeWatchResources");
    let driver = DRIVER.into();
    assert_eq!(rig.event().await, PluginEvent::HealthEnded { driver });
    rig.heal(error);
    assert_eq!(health(&mut rig).await, "b");
}

#[tokio::test]
async fn health_is_asked_for_only_under_its_gate() {
    for (version, calls) in [("1.35", 0), ("1.36", 1)] {
        let rig = Rig::start(&format!("kubelet: {{version: '{version}'}}")).await;
        let fake = Fake::new("one");
        let _serving = fake.serve(&rig.sockets, SOCKET);
        fake.status(0).await;
        preparer(&rig).await;
        assert_eq!(rig.count("NodeWatchResources"), calls);
    }
}

#[tokio::test]
async fn from_1_37_health_is_asked_for_in_a_version_that_the_driver_lists() {
    use fauxlet_proto::dra::{health::VERSION as ALPHA, health_v1::VERSION as V1};
    // The fake serves only the alpha version.
    for (listed, calls, is_heard) in [
        (&[][..], 0, false),
        (&[ALPHA], 1, true),
        (&[ALPHA, V1], 1, false),
    ] {
        let mut rig = Rig::start("kubelet: {version: '1.37'}").await;
        let mut fake = Fake::new("one");
        fake.has_health = true;
        fake.info
            .supported_versions
            .extend(listed.iter().map(|&it| it.to_owned()));
        let _serving = fake.serve(&rig.sockets, SOCKET);
        rig.driver_state().await;
        if is_heard {
            assert_eq!(health(&mut rig).await, "a b");
        }
        preparer(&rig).await;
        let failed = || {
            rig.plugins
                .report()
                .calls
                .iter()
                .any(|it| it.error.is_some())
        };
        while listed.contains(&V1) && !failed() {
            tokio::task::yield_now().await;
        }
        assert_eq!(rig.count("NodeWatchResources").min(1), calls);
    }
}

#[tokio::test]
async fn a_built_in_driver_tells_a_1_37_kubelet_of_health() {
    let mut rig =
        Rig::start("{kubelet: {version: '1.37'}, draDrivers: [{name: gpu.example.com, count: 1}]}")
            .await;
    rig.plugins
        .start(crate::host::plugins::Which::FirstAndBuiltIn);
    while !matches!(rig.event().await, PluginEvent::Health { .. }) {}
    assert_eq!(rig.count("NodeWatchResources"), 1);
}

#[tokio::test]
async fn a_crash_cuts_a_driver_off_even_from_a_new_kubelet() {
    let mut rig = Rig::start("{}").await;
    let _serving = Fake::new("one").serve(&rig.sockets, SOCKET);
    rig.driver_state().await;
    let crash = rig.inject("plugin-crash, driver: gpu.example.com");
    assert_eq!(rig.driver_state().await, Disconnected);
    assert!(rig.prepare("uid").await.is_err());
    rig.heal(crash);
    assert_eq!(rig.driver_state().await, Connected);

    let crash = rig.inject("plugin-crash");
    rig.restart_kubelet();
    until(|| rig.count("GetInfo") == 2 && rig.last_call("GetInfo")["open"] == false).await;
    assert!(rig.prepare("uid").await.is_err());
    rig.heal(crash);
    assert_eq!(rig.driver_state().await, Connected);
}

#[tokio::test]
async fn a_driver_registers_once_its_registration_may_succeed() {
    let notify = "NotifyRegistrationStatus";
    for (rpc, version) in [("GetInfo", "1.35"), (notify, "1.35"), (notify, "1.36")] {
        let mut rig = Rig::start(&format!("kubelet: {{version: '{version}'}}")).await;
        let fake = Fake::new("one");
        let _serving = fake.serve(&rig.sockets, SOCKET);
        fake.status(0).await;
        let error = rig.inject(&format!("plugin-error, driver: {DRIVER}, rpc: {rpc}"));
        rig.restart_kubelet();
        until(|| rig.last_call(rpc)["error"].is_string()).await;
        rig.heal(error);
        assert_eq!(fake.status(1).await, "");
        assert_eq!(preparer(&rig).await, "one/v1");
    }
}

#[tokio::test]
async fn a_held_call_meets_its_deadline_in_the_nodes_time() {
    let mut rig = Rig::start("kubelet: {timeScale: 1000}").await;
    let _serving = Fake::new("one").serve(&rig.sockets, SOCKET);
    rig.driver_state().await;
    rig.inject("plugin-delay, rpc: NodePrepareResources, delay: 40s, times: 1");
    assert_eq!(
        rig.prepare("uid").await.unwrap_err(),
        "rpc error: code = DeadlineExceeded desc = context deadline exceeded"
    );
    assert_eq!(preparer(&rig).await, "one/v1");
}
