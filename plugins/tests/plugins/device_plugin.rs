//! The device plugin.

use std::path::Path;
use std::time::Duration;

use fauxlet_plugins::UnknownDevice;
use fauxlet_plugins::device_plugin::{Config, DevicePlugin};
use fauxlet_proto::device_plugin::device_plugin_client::DevicePluginClient;
use fauxlet_proto::device_plugin::registration_server::{Registration, RegistrationServer};
use fauxlet_proto::device_plugin::{
    AllocateRequest, ContainerAllocateRequest, ContainerAllocateResponse,
    ContainerPreferredAllocationRequest, Empty, ListAndWatchResponse, PreStartContainerRequest,
    PreferredAllocationRequest, RegisterRequest,
};
use fauxlet_proto::paths::{DEVICE_PLUGINS, KUBELET_SOCKET};
use fauxlet_proto::transport::{Connection, Routes, Sockets};
use tokio::sync::{mpsc, oneshot};
use tonic::{Request, Response, Status, Streaming};

use crate::{Process, strings};

on_both!(
    it_registers_with_each_kubelet,
    it_retries_a_refused_registration,
    it_registers_once_with_a_slow_kubelet,
    it_follows_its_devices_over_a_crash,
    it_allocates_only_devices_that_it_has,
    it_prefers_few_numa_nodes,
);

type Client = DevicePluginClient<Connection>;

/// A registration, and where to accept it. Dropping the sender refuses it.
type Pending = (RegisterRequest, oneshot::Sender<()>);

struct Registrar(mpsc::UnboundedSender<Pending>);

#[tonic::async_trait]
impl Registration for Registrar {
    async fn register(&self, request: Request<RegisterRequest>) -> Result<Response<Empty>, Status> {
        let (accept, accepted) = oneshot::channel();
        self.0.send((request.into_inner(), accept)).unwrap();
        accepted.await.map_err(|_| Status::unknown("not now"))?;
        Ok(Response::new(Empty {}))
    }
}

pub struct Kubelet {
    sockets: Sockets,
    pending: mpsc::UnboundedReceiver<Pending>,
    process: Process,
}

impl Kubelet {
    pub fn start(sockets: &Sockets) -> Self {
        let (sender, pending) = mpsc::unbounded_channel();
        let routes = Routes::new(RegistrationServer::new(Registrar(sender)));
        Self {
            sockets: sockets.clone(),
            pending,
            process: Process::start(sockets.listen(KUBELET_SOCKET).unwrap().serve(routes)),
        }
    }

    pub async fn accept(&mut self) -> (RegisterRequest, Client) {
        let (request, accept) = self.pending.recv().await.unwrap();
        let socket = Path::new(DEVICE_PLUGINS).join(&request.endpoint);
        let client = Client::new(self.sockets.dial(socket).await.unwrap());
        accept.send(()).unwrap();
        (request, client)
    }
}

fn plugin(resource: &str, count: u32, numa_nodes: u32) -> DevicePlugin {
    DevicePlugin::new(Config {
        placement: Vec::new(),
        resource: resource.into(),
        count,
        numa_nodes,
        pre_start: true,
        preferred_allocation: false,
    })
}

async fn connect(plugin: &DevicePlugin, sockets: &Sockets) -> (Process, Client) {
    let mut kubelet = Kubelet::start(sockets);
    let process = Process::start(plugin.clone().serve(sockets.clone()));
    (process, kubelet.accept().await.1)
}

pub async fn watch(client: &mut Client) -> Streaming<ListAndWatchResponse> {
    client.list_and_watch(Empty {}).await.unwrap().into_inner()
}

/// The next list, with a device as `ID HEALTH [NUMA NODES]`.
pub async fn next_list(lists: &mut Streaming<ListAndWatchResponse>) -> Vec<String> {
    let devices = lists.message().await.unwrap().unwrap().devices.into_iter();
    let described = devices.map(|device| {
        let nodes = device.topology.into_iter().flat_map(|each| each.nodes);
        let nodes: Vec<_> = nodes.map(|node| node.id).collect();
        format!("{} {} {nodes:?}", device.id, device.health)
    });
    described.collect()
}

async fn it_registers_with_each_kubelet(sockets: Sockets) {
    let plugin = plugin("example.com/fpga", 1, 0);
    let _process = Process::start(plugin.clone().serve(sockets.clone()));
    tokio::task::yield_now().await;
    let mut kubelet = Kubelet::start(&sockets);
    let (request, mut client) = kubelet.accept().await;
    assert_eq!(request.version, "v1beta1");
    assert_eq!(request.resource_name, "example.com/fpga");
    let options = client.get_device_plugin_options(Empty {}).await.unwrap();
    assert!(options.get_ref().pre_start_required);
    assert!(!options.get_ref().get_preferred_allocation_available);

    let mut lists = watch(&mut client).await;
    assert_eq!(next_list(&mut lists).await, ["fpga-0 Healthy []"]);
    sockets.remove(plugin.socket()).unwrap();
    watch(&mut kubelet.accept().await.1).await;
    assert!(lists.message().await.is_err());

    kubelet.process.kill().await;
    let mut kubelet = Kubelet::start(&sockets);
    watch(&mut kubelet.accept().await.1).await;

    kubelet.process.kill().await;
    for socket in sockets.list(DEVICE_PLUGINS).unwrap() {
        sockets.remove(socket).unwrap();
        tokio::task::yield_now().await;
    }
    let mut kubelet = Kubelet::start(&sockets);
    let mut lists = watch(&mut kubelet.accept().await.1).await;
    assert_eq!(next_list(&mut lists).await, ["fpga-0 Healthy []"]);
    assert!(kubelet.pending.is_empty());
}

async fn it_retries_a_refused_registration(sockets: Sockets) {
    let mut kubelet = Kubelet::start(&sockets);
    let _process = Process::start(plugin("a.io/b", 1, 0).serve(sockets));
    let (refused, _) = kubelet.pending.recv().await.unwrap();
    assert_eq!(kubelet.accept().await.0, refused);
}

async fn it_registers_once_with_a_slow_kubelet(sockets: Sockets) {
    let mut kubelet = Kubelet::start(&sockets);
    let _process = Process::start(plugin("a.io/b", 1, 0).serve(sockets));
    let (_, answer) = kubelet.pending.recv().await.unwrap();
    tokio::time::pause();
    tokio::time::sleep(Duration::from_secs(90)).await;
    assert!(!answer.is_closed(), "the plugin gave up");
    assert!(kubelet.pending.is_empty());
}

async fn it_follows_its_devices_over_a_crash(sockets: Sockets) {
    let plugin = plugin("nvidia.com/gpu", 3, 2);
    let devices = plugin.devices();
    let (process, mut client) = connect(&plugin, &sockets).await;
    let mut lists = watch(&mut client).await;
    let all = [
        "gpu-0 Healthy [0]",
        "gpu-1 Healthy [0]",
        "gpu-2 Healthy [1]",
    ];
    assert_eq!(next_list(&mut lists).await, all);

    let unknown = UnknownDevice("gpu-01".into());
    assert_eq!(devices.set_removed(&["gpu-2", "gpu-01"]), Err(unknown));
    devices.set_unhealthy(&["gpu-1"]).unwrap();
    let sick = "gpu-1 Unhealthy [0]";
    assert_eq!(next_list(&mut lists).await, [all[0], sick, all[2]]);
    devices.set_removed(&["gpu-0"]).unwrap();
    assert_eq!(next_list(&mut lists).await, [sick, all[2]]);

    process.kill().await;
    assert!(lists.message().await.is_err());
    let (_process, mut client) = connect(&plugin, &sockets).await;
    assert_eq!(
        next_list(&mut watch(&mut client).await).await,
        [sick, all[2]]
    );
}

async fn it_allocates_only_devices_that_it_has(sockets: Sockets) {
    let request = |ids| AllocateRequest {
        container_requests: vec![ContainerAllocateRequest {
            devices_ids: strings(ids),
        }],
    };
    for (resource, variable) in [
        ("nvidia.com/gpu", "NVIDIA_VISIBLE_DEVICES"),
        ("my-co.io/gpu", "MY_CO_IO_GPU_DEVICES"),
    ] {
        let plugin = plugin(resource, 3, 0);
        let (process, mut client) = connect(&plugin, &sockets).await;
        let response = client.allocate(request(&["gpu-2", "gpu-0"])).await.unwrap();
        let expected = ContainerAllocateResponse {
            envs: [(variable.into(), "gpu-2,gpu-0".into())].into(),
            ..ContainerAllocateResponse::default()
        };
        assert_eq!(response.into_inner().container_responses, [expected]);

        let devices_ids = strings(&["gpu-2"]);
        let pre_start = PreStartContainerRequest { devices_ids };
        client.pre_start_container(pre_start.clone()).await.unwrap();
        plugin.devices().set_removed(&["gpu-2"]).unwrap();
        assert!(client.pre_start_container(pre_start).await.is_err());
        let status = client.allocate(request(&["gpu-3"])).await.unwrap_err();
        assert_eq!(status.message(), r#"there is no device "gpu-3""#);
        process.kill().await;
    }
}

async fn it_prefers_few_numa_nodes(sockets: Sockets) {
    let (_process, mut client) = connect(&plugin("a.io/gpu", 12, 3), &sockets).await;
    let ids = |indexes: &[u32]| -> Vec<_> { indexes.iter().map(|n| format!("gpu-{n}")).collect() };
    for (must_include, allocation_size, expected) in [
        (&[][..], 2, &[4, 5][..]),
        (&[], 3, &[9, 10, 11]),
        (&[], 4, &[9, 10, 11, 4]),
        (&[10], 2, &[10, 9]),
        (&[], -1, &[]),
    ] {
        let container_requests = vec![ContainerPreferredAllocationRequest {
            available_device_ids: ids(&[11, 10, 9, 5, 4, 0]),
            must_include_device_ids: ids(must_include),
            allocation_size,
        }];
        let request = PreferredAllocationRequest { container_requests };
        let response = client.get_preferred_allocation(request).await.unwrap();
        assert_eq!(
            response.get_ref().container_responses[0].device_ids,
            ids(expected)
        );
    }
}
