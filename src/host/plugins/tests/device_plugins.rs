//! Device plugins that are started by hand.

use super::fake::{Fake, register};
use super::*;

/// The label of the fake that answers.
async fn allocator(rig: &Rig) -> String {
    match rig.allocate("a").await {
        Ok(Reply::Allocated(Some(response))) => response.envs["BY"].clone(),
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn a_plugin_registers_lists_and_allocates() {
    let mut rig = Rig::start("{}").await;
    let fake = Fake::new("one");
    let serving = fake.serve_and_register(&rig.sockets).await;
    let connected = PluginEvent::Connected {
        resource: RESOURCE.into(),
        pre_start: true,
        preferred_allocation: false,
    };
    assert_eq!(rig.event().await, connected);
    assert_eq!(rig.devices().await, "a b");
    fake.devices.send_replace("a! c".into());
    assert_eq!(rig.devices().await, "a! c");

    assert_eq!(allocator(&rig).await, "one");
    let call = rig.last_call("Allocate");
    assert_eq!(call["plugin"], RESOURCE);
    assert_eq!(
        call["request"]["containerRequests"][0]["devicesIds"][0],
        "a"
    );
    assert_eq!(
        call["response"]["containerResponses"][0]["envs"]["BY"],
        "one"
    );
    assert_eq!(rig.last_call("ListAndWatch")["open"], true);
    assert_eq!(json!(rig.plugin())["source"], "outside");

    drop(serving);
    rig.disconnected().await;
    assert_eq!(rig.last_call("ListAndWatch")["open"], false);
    assert!(rig.allocate("a").await.is_err());
}

#[tokio::test]
async fn bad_registrations_get_the_kubelets_words() {
    let rig = Rig::start("{}").await;
    assert_eq!(
        register(&rig.sockets, "v2", RESOURCE, "x")
            .await
            .unwrap_err(),
        r#"requested API version "v2" is not supported by kubelet. Supported version is ["v1beta1"]"#
    );
    for name in ["gpu", "kubernetes.io/gpu", "requests.a.com/b", "a.com/b c"] {
        let error = register(&rig.sockets, "v1beta1", name, "x").await;
        assert_eq!(error, Err(format!("the ResourceName {name:?} is invalid")));
    }
    assert_eq!(rig.count("Register"), 5);
}

#[tokio::test]
async fn an_endpoint_cannot_leave_the_folder() {
    let rig = Rig::start("{}").await;
    let beside = Sockets::unix(rig.root.with_file_name("other"));
    let _serving = Fake::new("other").serve(&beside, "a.sock");
    let link = rig.root.join("device-plugins/link.sock");
    std::os::unix::fs::symlink(beside.root().join("a.sock"), link).unwrap();
    for endpoint in ["../../other/a.sock", "link.sock"] {
        let error = register(&rig.sockets, "v1beta1", RESOURCE, endpoint).await;
        assert!(error.unwrap_err().contains("outside the kubelet root"));
    }
    assert_eq!(rig.count("GetDevicePluginOptions"), 0);
}

#[tokio::test]
async fn errors_read_as_in_go() {
    let mut rig = Rig::start("{}").await;
    let fake = Fake::new("one");
    let serving = fake.serve_and_register(&rig.sockets).await;
    rig.devices().await;
    let error = rig.allocate("fail").await.unwrap_err();
    assert_eq!(error, "rpc error: code = NotFound desc = no luck");
    let error = rig.allocate("huge").await.unwrap_err();
    let start =
        "rpc error: code = ResourceExhausted desc = grpc: received message larger than max (";
    assert!(error.starts_with(start), "{error}");

    let hanging = tokio::spawn(rig.allocate("hang"));
    until(|| rig.last_call("Allocate")["open"] == true).await;
    drop(serving);
    let error = hanging.await.unwrap().unwrap_err();
    let lost = "rpc error: code = Unavailable desc = error reading from server: EOF";
    assert_eq!(error, lost);
}

#[tokio::test]
async fn a_huge_list_ends_the_stream() {
    let mut rig = Rig::start("{}").await;
    let fake = Fake::new("one");
    let _serving = fake.serve_and_register(&rig.sockets).await;
    rig.devices().await;
    fake.devices.send_replace("x".repeat(5 << 20));
    rig.disconnected().await;
}

#[tokio::test]
async fn the_end_of_an_old_stream_cuts_the_new_plugin() {
    let mut rig = Rig::start("{}").await;
    let (old, new) = (Fake::new("old"), Fake::new("new"));
    let old_serving = old.serve_and_register(&rig.sockets).await;
    rig.devices().await;
    let _new_serving = new.serve_and_register(&rig.sockets).await;
    rig.devices().await;
    assert_eq!(allocator(&rig).await, "new");
    drop(old_serving);
    rig.disconnected().await;
    assert!(rig.allocate("a").await.is_err());
}

#[tokio::test]
async fn registrations_are_bounded() {
    let mut rig = Rig::start("{}").await;
    let fake = Fake::new("one");
    let _serving = fake.serve_and_register(&rig.sockets).await;
    for _ in 1..crate::host::plugins::session::MAX_ENDPOINTS {
        rig.devices().await;
        let again = register(&rig.sockets, "v1beta1", RESOURCE, "one.sock");
        again.await.unwrap();
    }
    let error = register(&rig.sockets, "v1beta1", RESOURCE, "one.sock").await;
    assert_eq!(error.unwrap_err(), "this node has 64 endpoints already");
}

#[tokio::test]
async fn a_new_kubelet_cuts_calls_and_wipes_the_folder() {
    for (version, keeps_files) in [("1.33", true), ("1.32", false)] {
        let mut rig = Rig::start(&format!("kubelet: {{version: '{version}'}}")).await;
        let fake = Fake::new("one");
        let _serving = fake.serve_and_register(&rig.sockets).await;
        rig.devices().await;
        let folder = rig.root.join("device-plugins");
        for file in ["notes", "kubelet_internal_checkpoint"] {
            std::fs::write(folder.join(file), "").unwrap();
        }
        let hanging = tokio::spawn(rig.allocate("hang"));
        until(|| rig.count("Allocate") == 1).await;

        rig.restart_kubelet();
        assert!(hanging.await.unwrap().unwrap_err().contains("Canceled"));
        until(|| fake.devices.receiver_count() == 0).await;
        assert!(!folder.join("one.sock").exists());
        assert!(folder.join("kubelet_internal_checkpoint").exists());
        assert_eq!(folder.join("notes").exists(), keeps_files);
    }
}

#[tokio::test]
async fn a_plugin_may_register_through_the_watcher() {
    let mut rig = Rig::start("{}").await;
    let mut fake = Fake::new("one");
    fake.info.r#type = "DevicePlugin".into();
    fake.info.name = RESOURCE.into();
    fake.info.supported_versions = vec!["v1beta1".into()];
    let _serving = fake.serve(&rig.sockets, "plugins_registry/gpu.sock");
    assert_eq!(rig.devices().await, "a b");
    assert_eq!(fake.status(0).await, "");
    rig.sockets.remove("plugins_registry/gpu.sock").unwrap();
    rig.disconnected().await;
}
