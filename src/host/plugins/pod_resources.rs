//! The pod-resources API (`apis/podresources`).

use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::Quirk;
use fauxlet_proto::paths;
use fauxlet_proto::pod_resources::{v1, v1alpha1};
use fauxlet_proto::transport::Routes;
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio::time::Instant;
use tonic::{Request, Response, Status};

use super::call_log::Loggable;
use super::session::Session;
use super::{Error, Signal, status};

/// The limit is 100 calls a second, with a burst of 10.
const CALL_INTERVAL: Duration = Duration::from_millis(10);
const BURST: u32 = 10;

/// All that the API can tell of a node.
#[derive(Clone, Debug, Default)]
pub struct PodResources {
    pub active: Vec<v1::PodResources>,
    /// The pods that have succeeded or failed.
    pub ended: Vec<v1::PodResources>,
    pub allocatable: v1::AllocatableResourcesResponse,
}

/// Serves `pod-resources/kubelet.sock`.
pub fn serve(session: &Arc<Session>) -> Result<(), Error> {
    use v1::pod_resources_lister_server::PodResourcesListerServer as V1;
    use v1alpha1::pod_resources_lister_server::PodResourcesListerServer as V1alpha1;

    let sockets = &session.context.sockets;
    let listener = sockets.listen(paths::POD_RESOURCES_SOCKET)?;
    let lister = Arc::new(Lister {
        session: Arc::clone(session),
        paid_until: Mutex::new(Instant::now()),
    });
    let routes = Routes::new(V1::from_arc(Arc::clone(&lister)));
    session.spawn(listener.serve(routes.add_service(V1alpha1::from_arc(lister))));
    Ok(())
}

struct Lister {
    session: Arc<Session>,
    /// When the calls so far would have ended at the permitted rate.
    paid_until: Mutex<Instant>,
}

impl Lister {
    fn has(&self, quirk: Quirk) -> bool {
        self.session.context.has(quirk)
    }

    async fn answer<R: Loggable>(
        &self,
        rpc: &'static str,
        request: &impl Loggable,
        respond: impl FnOnce(PodResources) -> Result<R, Status>,
    ) -> Result<Response<R>, Status> {
        let entry = self.session.context.log.open(rpc, None, request);
        let result = self.ask_node().await.and_then(respond);
        entry.finish(result.as_ref());
        result.map(Response::new)
    }

    async fn ask_node(&self) -> Result<PodResources, Status> {
        self.pay()?;
        let (ask, answered) = oneshot::channel();
        // If the node does not listen, `ask` is dropped and the next line fails.
        drop(self.session.signals.send(Signal::PodResources(ask)).await);
        let mut all = answered.await.map_err(|_| status::connection_lost())?;
        if !self.has(Quirk::PodResourcesClaims) {
            let pods = all.active.iter_mut().chain(&mut all.ended);
            let containers = pods.flat_map(|pod| &mut pod.containers);
            containers.for_each(|container| container.dynamic_resources.clear());
        }
        Ok(all)
    }

    fn pay(&self) -> Result<(), Status> {
        let now = Instant::now();
        let mut paid_until = self.paid_until.lock();
        let next = now.max(*paid_until) + CALL_INTERVAL;
        if next > now + CALL_INTERVAL * BURST {
            return Err(Status::resource_exhausted("rejected by rate limit"));
        }
        *paid_until = next;
        Ok(())
    }
}

#[tonic::async_trait]
impl v1::pod_resources_lister_server::PodResourcesLister for Lister {
    async fn list(
        &self,
        request: Request<v1::ListPodResourcesRequest>,
    ) -> Result<Response<v1::ListPodResourcesResponse>, Status> {
        let respond = |all: PodResources| {
            let mut pod_resources = all.active;
            if !self.has(Quirk::PodResourcesActiveOnly) {
                pod_resources.extend(all.ended);
            }
            Ok(v1::ListPodResourcesResponse { pod_resources })
        };
        self.answer("List", request.get_ref(), respond).await
    }

    async fn get_allocatable_resources(
        &self,
        request: Request<v1::AllocatableResourcesRequest>,
    ) -> Result<Response<v1::AllocatableResourcesResponse>, Status> {
        let respond = |all: PodResources| Ok(all.allocatable);
        let rpc = "GetAllocatableResources";
        self.answer(rpc, request.get_ref(), respond).await
    }

    async fn get(
        &self,
        request: Request<v1::GetPodResourcesRequest>,
    ) -> Result<Response<v1::GetPodResourcesResponse>, Status> {
        let request = request.get_ref();
        let (name, namespace) = (&request.pod_name, &request.pod_namespace);
        let respond = |all: PodResources| {
            if !self.has(Quirk::PodResourcesGet) {
                return Err(Status::unknown("PodResources API Get method disabled"));
            }
            let mut pods = all.active.into_iter().chain(all.ended);
            let pod_resources = pods.find(|pod| pod.name == *name && pod.namespace == *namespace);
            if pod_resources.is_none() {
                let message = format!("pod {name} in namespace {namespace} not found");
                return Err(Status::unknown(status::clip(&message)));
            }
            Ok(v1::GetPodResourcesResponse { pod_resources })
        };
        self.answer("Get", request, respond).await
    }
}

#[tonic::async_trait]
impl v1alpha1::pod_resources_lister_server::PodResourcesLister for Lister {
    async fn list(
        &self,
        request: Request<v1alpha1::ListPodResourcesRequest>,
    ) -> Result<Response<v1alpha1::ListPodResourcesResponse>, Status> {
        let respond = |all: PodResources| {
            let pods = all.active.into_iter().chain(all.ended);
            let pod_resources = pods.map(to_v1alpha1).collect();
            Ok(v1alpha1::ListPodResourcesResponse { pod_resources })
        };
        self.answer("List", request.get_ref(), respond).await
    }
}

fn to_v1alpha1(pod: v1::PodResources) -> v1alpha1::PodResources {
    let devices = |devices: v1::ContainerDevices| v1alpha1::ContainerDevices {
        resource_name: devices.resource_name,
        device_ids: devices.device_ids,
    };
    let container = |container: v1::ContainerResources| v1alpha1::ContainerResources {
        name: container.name,
        devices: container.devices.into_iter().map(devices).collect(),
    };
    v1alpha1::PodResources {
        name: pod.name,
        namespace: pod.namespace,
        containers: pod.containers.into_iter().map(container).collect(),
    }
}
