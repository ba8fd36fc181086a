//! The pod-resources API.

use fauxlet_proto::paths::POD_RESOURCES_SOCKET;
use fauxlet_proto::pod_resources::v1::pod_resources_lister_client::PodResourcesListerClient;
use fauxlet_proto::pod_resources::{v1, v1alpha1};
use fauxlet_proto::transport::Connection;

use super::*;
use crate::host::plugins::PodResources;

fn holdings() -> PodResources {
    let devices = vec![v1::ContainerDevices {
        resource_name: RESOURCE.into(),
        device_ids: vec!["a".into()],
        topology: None,
    }];
    let pod = |name: &str| v1::PodResources {
        name: name.into(),
        namespace: "default".into(),
        containers: vec![v1::ContainerResources {
            devices: devices.clone(),
            dynamic_resources: vec![Default::default()],
            ..Default::default()
        }],
        ..Default::default()
    };
    PodResources {
        active: vec![pod("running")],
        ended: vec![pod("done")],
        allocatable: v1::AllocatableResourcesResponse {
            devices,
            ..Default::default()
        },
    }
}

async fn connect(version: &str) -> Connection {
    let rig = Rig::start(&format!("kubelet: {{version: '{version}'}}")).await;
    let connection = rig.sockets.dial(POD_RESOURCES_SOCKET).await.unwrap();
    tokio::spawn(async move {
        let mut rig = rig;
        while let Some(Signal::PodResources(answer)) = rig.signals.recv().await {
            answer.send(holdings()).unwrap();
        }
    });
    connection
}

fn named(name: &str) -> v1::GetPodResourcesRequest {
    v1::GetPodResourcesRequest {
        pod_name: name.into(),
        pod_namespace: "default".into(),
    }
}

#[tokio::test]
async fn a_current_kubelet_answers_every_method() {
    let mut client = PodResourcesListerClient::new(connect("1.34").await);
    let list = client.list(v1::ListPodResourcesRequest {}).await.unwrap();
    assert_eq!(list.into_inner().pod_resources, holdings().active);
    let all = client.get_allocatable_resources(v1::AllocatableResourcesRequest {});
    assert_eq!(all.await.unwrap().into_inner(), holdings().allocatable);
    let pod = client.get(named("running")).await.unwrap().into_inner();
    assert_eq!(pod.pod_resources, holdings().active.pop());
    let error = client.get(named("x")).await.unwrap_err();
    assert_eq!(error.message(), "pod x in namespace default not found");
}

#[tokio::test]
async fn an_older_one_lists_ended_pods_and_no_claims() {
    let connection = connect("1.33").await;
    let mut client = PodResourcesListerClient::new(connection.clone());
    let list = client.list(v1::ListPodResourcesRequest {}).await.unwrap();
    let pods = list.into_inner().pod_resources;
    assert_eq!(pods.len(), 2);
    assert!(pods[0].containers[0].dynamic_resources.is_empty());
    let error = client.get(named("running")).await.unwrap_err();
    assert_eq!(error.message(), "PodResources API Get method disabled");

    let mut old = v1alpha1::pod_resources_lister_client::PodResourcesListerClient::new(connection);
    let list = old.list(v1alpha1::ListPodResourcesRequest {}).await;
    let pods = list.unwrap().into_inner().pod_resources;
    assert_eq!(pods[0].containers[0].devices[0].device_ids, ["a"]);
}

#[tokio::test]
async fn calls_past_the_burst_are_rejected() {
    let client = PodResourcesListerClient::new(connect("1.34").await);
    tokio::time::pause();
    let calls = (0..15).map(|_| async { client.clone().get(named("running")).await });
    let results = futures::future::join_all(calls).await;
    let errors: Vec<_> = results.into_iter().filter_map(Result::err).collect();
    assert_eq!(errors.len(), 5);
    assert_eq!(errors[0].code(), tonic::Code::ResourceExhausted);
    assert_eq!(errors[0].message(), "rejected by rate limit");
}
