//! The DRA driver.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use fauxlet_plugins::dra::{Alike, Attribute, Catalog, Config, DraDriver, Version};
use fauxlet_proto::dra::health::dra_resource_health_client::DraResourceHealthClient;
use fauxlet_proto::dra::health::{HealthStatus, NodeWatchResourcesRequest};
use fauxlet_proto::dra::v1::{
    self, Claim, NodePrepareResourceResponse, NodePrepareResourcesRequest,
    NodeUnprepareResourcesRequest,
};
use fauxlet_proto::dra::v1beta1;
use fauxlet_proto::paths::{CDI, PLUGINS_REGISTRY};
use fauxlet_proto::registration::registration_client::RegistrationClient;
use fauxlet_proto::registration::{InfoRequest, PluginInfo, RegistrationStatus};
use fauxlet_proto::transport::{Change, Connection, Sockets};
use serde_json::{Value, json};

use crate::Process;
use crate::api::{FakeApi, Objects};

on_both!(
    it_publishes_its_class_and_devices,
    it_publishes_again_when_something_changes,
    it_serves_only_the_chosen_versions,
    it_prepares_and_unprepares,
    a_bad_claim_fails_alone,
    a_reboot_loses_the_spec_unless_it_is_rewritten,
);

const DRIVER: &str = "gpu.example.com";

/// A driver that a kubelet has registered.
struct Node {
    sockets: Sockets,
    api: Arc<FakeApi>,
    driver: DraDriver,
    process: Process,
    info: PluginInfo,
    connection: Connection,
}

fn config(sockets: &Sockets, count: u32) -> Config {
    let devices = Alike {
        count,
        ..Alike::default()
    };
    Config::new(DRIVER, "node-0", devices, sockets.root().join(CDI))
}

impl Node {
    async fn start(sockets: &Sockets, config: Config) -> Self {
        let api = Arc::new(FakeApi::default());
        api.change(|objects| objects.node_uid = Some("uid-0".into()));
        Self::boot(sockets.clone(), DraDriver::new(config), api).await
    }

    async fn boot(sockets: Sockets, driver: DraDriver, api: Arc<FakeApi>) -> Self {
        sockets.remove(driver.registration_socket()).unwrap();
        let mut registry = sockets.watch(PLUGINS_REGISTRY).unwrap();
        let process = Process::start(driver.clone().serve(sockets.clone(), api.clone()));
        let Change::Appeared(socket) = registry.next().await else {
            panic!("a socket went before one appeared");
        };
        let mut registrar = RegistrationClient::new(sockets.dial(socket).await.unwrap());
        let info = registrar
            .get_info(InfoRequest {})
            .await
            .unwrap()
            .into_inner();
        let connection = sockets.dial(&info.endpoint).await.unwrap();
        assert!(!*driver.published().borrow());
        let status = RegistrationStatus {
            plugin_registered: true,
            error: String::new(),
        };
        registrar.notify_registration_status(status).await.unwrap();
        Self {
            sockets,
            api,
            driver,
            process,
            info,
            connection,
        }
    }

    async fn reboot(self) -> Self {
        self.process.kill().await;
        let _ = fs::remove_dir_all(self.sockets.root().join(CDI));
        Self::boot(self.sockets, self.driver, self.api).await
    }

    /// Waits until the driver has settled on slices with these generations and numbers of devices.
    async fn settles_on(&self, expected: &[(i64, usize)]) {
        let shape = |slice: &Value| {
            let spec = &slice["spec"];
            Some((
                spec["pool"]["generation"].as_i64()?,
                spec["devices"].as_array()?.len(),
            ))
        };
        let mut published = self.driver.published();
        let settled = published.wait_for(|&published| {
            let slices = &self.api.objects.lock().slices;
            published
                && slices
                    .values()
                    .map(shape)
                    .eq(expected.iter().copied().map(Some))
        });
        settled.await.unwrap();
    }

    /// Allocates a claim whose UID is `uid-NAME`, with a further device of another driver.
    fn allocate(&self, name: &str, pool: &str, devices: &[&str]) {
        let result = |driver, device| json!({"request": "gpu/big", "driver": driver, "pool": pool, "device": device});
        let results = devices.iter().map(|device| result(DRIVER, *device));
        let results: Vec<_> = results.chain([result("other.io", "nic-0")]).collect();
        let claim = json!({
            "metadata": {"uid": format!("uid-{name}")},
            "status": {"allocation": {"devices": {"results": results}}},
        });
        self.api.objects.lock().claims.insert(name.into(), claim);
    }

    /// The answers, in the order of the claims' names.
    async fn prepare(&self, names: &[&str]) -> Vec<NodePrepareResourceResponse> {
        let mut client = v1::dra_plugin_client::DraPluginClient::new(self.connection.clone());
        let request = NodePrepareResourcesRequest {
            claims: claims(names),
        };
        let response = client.node_prepare_resources(request).await.unwrap();
        response.into_inner().claims.into_values().collect()
    }

    /// Returns the error.
    async fn unprepare(&self, name: &str) -> String {
        let mut client = v1beta1::dra_plugin_client::DraPluginClient::new(self.connection.clone());
        let request = NodeUnprepareResourcesRequest {
            claims: claims(&[name]),
        };
        let response = client.node_unprepare_resources(request).await.unwrap();
        response.get_ref().claims[&format!("uid-{name}")]
            .error
            .clone()
    }

    fn specs(&self) -> Vec<Value> {
        let files = fs::read_dir(self.sockets.root().join(CDI))
            .into_iter()
            .flatten();
        let texts = files.map(|file| fs::read(file.unwrap().path()).unwrap());
        texts
            .map(|text| serde_json::from_slice(&text).unwrap())
            .collect()
    }
}

fn claims(names: &[&str]) -> Vec<Claim> {
    let claims = names.iter().map(|name| Claim {
        namespace: "default".into(),
        uid: format!("uid-{name}"),
        name: name.to_string(),
    });
    claims.collect()
}

async fn it_publishes_its_class_and_devices(sockets: Sockets) {
    let mut config = Config {
        catalog: Arc::new(Alike {
            seed: format!("node-0/{DRIVER}"),
            count: 2,
            attributes: [("driver".into(), Attribute::Version("1.2.3".into()))].into(),
            capacity: [("memory".into(), "80Gi".into())].into(),
        }),
        labels: [("team".into(), "a".into())].into(),
        ..config(&sockets, 2)
    };
    config.classes[0].extended_resource = Some("example.com/gpu".into());
    let node = Node::start(&sockets, config).await;
    assert_eq!(
        (&*node.info.r#type, &*node.info.name),
        ("DRAPlugin", DRIVER)
    );
    node.settles_on(&[(1, 2)]).await;

    let node = node.reboot().await;
    node.settles_on(&[(1, 2)]).await;
    let objects = node.api.objects.lock();
    assert_eq!(objects.slice_writes, 1);
    let expected = json!({
        "selectors": [{"cel": {"expression": r#"device.driver == "gpu.example.com""#}}],
        "extendedResourceName": "example.com/gpu",
    });
    assert_eq!(objects.classes[DRIVER]["spec"], expected);
    let slice = objects.slices.values().next().unwrap();
    assert_eq!(slice["metadata"]["labels"], json!({"team": "a"}));
    assert_eq!(slice["metadata"]["ownerReferences"][0]["uid"], "uid-0");
    let pool = json!({"name": "node-0", "generation": 1, "resourceSliceCount": 1});
    assert_eq!(slice["spec"]["pool"], pool);
    let devices = &slice["spec"]["devices"];
    assert_eq!(devices[1]["name"], "gpu-1");
    assert_eq!(devices[1]["capacity"], json!({"memory": {"value": "80Gi"}}));
    let attributes = &devices[1]["attributes"];
    assert_eq!(attributes["index"], json!({"int": 1}));
    assert_eq!(attributes["driver"], json!({"version": "1.2.3"}));
    assert_ne!(attributes["uuid"], devices[0]["attributes"]["uuid"]);
}

async fn it_publishes_again_when_something_changes(sockets: Sockets) {
    let node = Node::start(&sockets, config(&sockets, 129)).await;
    let devices = node.driver.devices();
    node.settles_on(&[(1, 128), (1, 1)]).await;

    node.api.change(|objects| {
        objects.slices.clear();
        objects.failures = 2;
    });
    node.settles_on(&[(1, 128), (1, 1)]).await;

    devices.set_removed(&["gpu-7"]).unwrap();
    node.settles_on(&[(2, 128)]).await;

    node.api
        .change(|objects| objects.node_uid = Some("uid-1".into()));
    node.settles_on(&[(3, 128)]).await;

    let leftover = json!({"spec": {"pool": {"generation": 9}}});
    node.api
        .change(|objects| drop(objects.slices.insert("old".into(), leftover)));
    node.settles_on(&[(10, 128)]).await;

    devices.set_removed(&devices.ids()).unwrap();
    node.settles_on(&[(11, 0)]).await;
    assert_eq!(node.api.objects.lock().slice_writes, 8);
}

#[tokio::test(start_paused = true)]
async fn it_outlasts_failures_and_a_wipe_that_it_never_saw() {
    let sockets = Sockets::memory("/nowhere");
    let api = Arc::new(FakeApi::default());
    api.change(|objects| {
        *objects = Objects {
            node_uid: Some("uid-0".into()),
            failures: 40,
            lost: 1,
            ..Objects::default()
        }
    });
    let node = Node::boot(sockets.clone(), DraDriver::new(config(&sockets, 1)), api).await;
    node.settles_on(&[(1, 1)]).await;
    tokio::time::sleep(Duration::from_secs(3600)).await;
    assert_eq!(node.api.objects.lock().slice_writes, 2);
}

async fn it_serves_only_the_chosen_versions(sockets: Sockets) {
    let versions = vec![Version::V1beta1];
    let node = Node::start(
        &sockets,
        Config {
            versions,
            ..config(&sockets, 1)
        },
    )
    .await;
    let expected = [
        "v1beta1.DRAPlugin",
        "v1.DRAResourceHealth",
        "v1alpha1.DRAResourceHealth",
    ];
    assert_eq!(node.info.supported_versions, expected);
    assert_eq!(node.unprepare("a").await, "");
    let mut client = v1::dra_plugin_client::DraPluginClient::new(node.connection);
    let answer = client.node_prepare_resources(NodePrepareResourcesRequest::default());
    assert_eq!(answer.await.unwrap_err().code(), tonic::Code::Unimplemented);
}

async fn it_prepares_and_unprepares(sockets: Sockets) {
    let node = Node::start(&sockets, config(&sockets, 2)).await;
    node.allocate("a", "node-0", &["gpu-1", "gpu-1"]);
    let prepared = node.prepare(&["a"]).await;
    let device = v1::Device {
        request_names: vec!["gpu".into()],
        pool_name: "node-0".into(),
        device_name: "gpu-1".into(),
        cdi_device_ids: vec!["k8s.gpu.example.com/gpu=uid-a-gpu-1".into()],
        share_id: None,
    };
    assert_eq!(prepared[0].devices, [device.clone(), device]);
    assert_eq!(node.prepare(&["a"]).await, prepared);
    let spec = json!({
        "cdiVersion": "0.5.0",
        "kind": "k8s.gpu.example.com/gpu",
        "devices": [{"name": "uid-a-gpu-1", "containerEdits": {"env": ["GPU_DEVICE_1=gpu-1"]}}],
    });
    assert_eq!(node.specs(), std::slice::from_ref(&spec));

    node.allocate("b", "node-0", &["gpu-1"]);
    assert_eq!(node.prepare(&["b"]).await[0].error, "");
    node.api.objects.lock().claims.clear();
    for _ in 0..2 {
        assert_eq!(node.unprepare("b").await, "");
        assert_eq!(node.specs(), std::slice::from_ref(&spec));
    }
}

async fn a_bad_claim_fails_alone(sockets: Sockets) {
    let node = Node::start(&sockets, config(&sockets, 2)).await;
    node.driver.devices().set_removed(&["gpu-1"]).unwrap();
    node.allocate("a", "node-0", &["gpu-0"]);
    node.allocate("b", "node-0", &["gpu-0", "gpu-1"]);
    node.allocate("c", "node-1", &["gpu-0"]);
    for (name, uid) in [("d", "uid-d"), ("e", "another")] {
        let claim = json!({"metadata": {"uid": uid}});
        node.api.objects.lock().claims.insert(name.into(), claim);
    }
    let answers = node
        .prepare(&["a", "b", "c", "d", "e", "f", "g/../h"])
        .await;
    let errors: Vec<_> = answers.iter().map(|answer| &answer.error).collect();
    let expected = [
        "",
        r#"there is no device "gpu-1""#,
        r#"the pool "node-1" is not on this node"#,
        "the claim is not allocated",
        "the claim was replaced by another of the same name",
        "cannot read the claim: not found",
        r#""uid-g/../h" is not a UID"#,
    ];
    assert_eq!(errors, expected);
    assert_eq!(node.specs().len(), 1);
    assert_eq!(node.unprepare("g/../h").await, expected[6]);
}

async fn a_reboot_loses_the_spec_unless_it_is_rewritten(sockets: Sockets) {
    for rewrite_cdi in [false, true] {
        let node = Node::start(
            &sockets,
            Config {
                rewrite_cdi,
                ..config(&sockets, 1)
            },
        )
        .await;
        node.allocate("a", "node-0", &["gpu-0"]);
        let prepared = node.prepare(&["a"]).await;
        assert_eq!(node.specs().len(), 1);

        let node = node.reboot().await;
        assert_eq!(node.prepare(&["a"]).await, prepared);
        assert_eq!(node.specs().len(), usize::from(rewrite_cdi));

        assert_eq!(node.unprepare("a").await, "");
        assert_eq!(node.prepare(&["a"]).await, prepared);
        assert_eq!(node.specs().len(), 1);
        node.process.kill().await;
    }
}

#[tokio::test(start_paused = true)]
async fn health_comes_at_a_change_and_before_it_expires() {
    let sockets = Sockets::memory("/nowhere");
    let node = Node::start(&sockets, config(&sockets, 2)).await;
    let mut client = DraResourceHealthClient::new(node.connection.clone());
    let reports = client.node_watch_resources(NodeWatchResourcesRequest {});
    let mut reports = reports.await.unwrap().into_inner();
    let mut next_within = async |seconds| {
        let report = tokio::time::timeout(Duration::from_secs(seconds), reports.message());
        let devices = report.await.ok()?.unwrap().unwrap().devices;
        Some(devices.iter().map(|each| each.health()).collect::<Vec<_>>())
    };
    assert_eq!(next_within(1).await, Some(vec![HealthStatus::Healthy; 2]));
    node.driver.devices().set_unhealthy(&["gpu-1"]).unwrap();
    let mixed = Some(vec![HealthStatus::Healthy, HealthStatus::Unhealthy]);
    assert_eq!(next_within(1).await, mixed);
    assert_eq!(next_within(10).await, None);
    assert_eq!(next_within(19).await, mixed);
}

/// Twenty devices, of which each two share a counter set.
#[derive(Debug)]
struct Pairs(Vec<String>);

impl Catalog for Pairs {
    fn names(&self) -> Vec<String> {
        (0..20).map(|index| format!("part-{index}")).collect()
    }

    fn device(&self, index: u32) -> Value {
        json!({"name": format!("part-{index}")})
    }

    fn sets_of(&self, index: u32) -> Vec<&str> {
        vec![&self.0[index as usize % 10]]
    }

    fn counter_sets(&self) -> Vec<Value> {
        self.0.iter().map(|name| json!({"name": name})).collect()
    }

    fn digest(&self) -> String {
        String::new()
    }
}

#[test]
fn counter_sets_leave_their_devices_slices_in_1_35() {
    let shape = |server_minor| {
        let pairs = Pairs((0..10).map(|index| format!("set-{index}")).collect());
        let slices = DraDriver::new(Config {
            server_minor,
            ..Config::new(DRIVER, "node-0", pairs, "")
        })
        .slices();
        let count = |list: &Value| list.as_array().map_or(0, Vec::len);
        Vec::from_iter(slices.iter().map(|it| {
            (
                count(&it["spec"]["sharedCounters"]),
                count(&it["spec"]["devices"]),
            )
        }))
    };
    assert_eq!(shape(34), [(1, 2); 10]);
    assert_eq!(shape(35), [&[(8, 0), (2, 0)][..], &[(0, 2); 10]].concat());
}
