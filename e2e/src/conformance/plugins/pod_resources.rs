//! Asks the pod-resources API, as a monitoring agent does.

use anyhow::{Result, bail};
use fauxlet_proto::paths::POD_RESOURCES_SOCKET;
use fauxlet_proto::pod_resources::v1::pod_resources_lister_client::PodResourcesListerClient;
use fauxlet_proto::pod_resources::v1::{
    AllocatableResourcesRequest, GetPodResourcesRequest, ListPodResourcesRequest,
};
use fauxlet_proto::transport::Sockets;
use serde::Serialize;
use serde_json::{Value, json};

/// `call` is `list`, `allocatable` or `get/POD`.
pub async fn ask(sockets: &Sockets, call: &str, namespace: &str) -> Result<Value> {
    let mut kubelet = PodResourcesListerClient::new(sockets.dial(POD_RESOURCES_SOCKET).await?);
    Ok(match call.split('/').collect::<Vec<_>>()[..] {
        ["list"] => show(kubelet.list(ListPodResourcesRequest {}).await),
        ["allocatable"] => show(
            kubelet
                .get_allocatable_resources(AllocatableResourcesRequest {})
                .await,
        ),
        ["get", pod] => {
            let request = GetPodResourcesRequest {
                pod_name: pod.to_owned(),
                pod_namespace: namespace.to_owned(),
            };
            show(kubelet.get(request).await)
        }
        _ => bail!("the pod-resources API has no call {call}"),
    })
}

fn show(answer: tonic::Result<tonic::Response<impl Serialize>>) -> Value {
    match answer {
        Ok(response) => json!(response.get_ref()),
        Err(status) => json!({"error": format!("{:?}: {}", status.code(), status.message())}),
    }
}
