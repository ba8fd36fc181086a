//! A DRA driver that does as a script says.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use fauxlet_proto::dra::health::dra_resource_health_server::{
    DraResourceHealth, DraResourceHealthServer,
};
use fauxlet_proto::dra::health::{
    DeviceHealth, DeviceIdentifier, HealthStatus, NodeWatchResourcesRequest,
    NodeWatchResourcesResponse,
};
use fauxlet_proto::dra::v1::{
    Claim, Device, NodePrepareResourceResponse, NodePrepareResourcesRequest,
    NodePrepareResourcesResponse, NodeUnprepareResourceResponse, NodeUnprepareResourcesRequest,
    NodeUnprepareResourcesResponse,
};
use fauxlet_proto::dra::{v1, v1beta1};
use fauxlet_proto::paths::{CDI, PLUGINS};
use fauxlet_proto::registration::{DRA_PLUGIN, PluginInfo};
use fauxlet_proto::transport::{Routes, Sockets};
use futures::StreamExt;
use k8s_openapi::api::resource::v1::ResourceClaim;
use serde::Deserialize;
use serde_json::json;
use tonic::{Request, Response, Status};

use super::fake::{Answers, Fake, Servers};
use super::registrar;
use crate::conformance::subject::Scope;

/// What a DRA driver does.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct DraDriverScript {
    /// The driver and its DeviceClass are `NAME.example.com`.
    pub name: String,
    /// What it publishes when it starts, in a pool named after the node.
    devices: Vec<String>,
    /// The services that it says it has; by default DRA v1.
    versions: Option<Vec<String>>,
    /// Publishes its devices, but does not show itself to the kubelet.
    unregistered: bool,
    /// Devices whose health it reports, and whether they are healthy.
    healthy: BTreeMap<String, bool>,
    /// Names CDI devices without writing their specs.
    forgets_cdi: bool,
    prepare: Outcome,
    unprepare: Outcome,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
enum Outcome {
    #[default]
    Succeeds,
    CallFails,
    ClaimFails,
    SkipsClaims,
    AnswersUnknownClaim,
}

/// One gRPC service of a driver.
#[derive(Clone)]
struct Driver {
    fake: Fake<DraDriverScript>,
    version: &'static str,
    name: String,
    pool: String,
    cdi_dir: PathBuf,
    client: kube::Client,
}

pub async fn start(
    fake: &Fake<DraDriverScript>,
    sockets: &Sockets,
    scope: Scope<'_>,
) -> Result<Servers> {
    let script = fake.script();
    let driver = Driver {
        fake: fake.clone(),
        version: "v1",
        name: format!("{}.example.com", script.name),
        pool: scope.node.to_owned(),
        cdi_dir: sockets.root().join(CDI),
        client: scope.api.client(),
    };
    if !script.devices.is_empty() {
        publish(&driver.name, &script.devices, scope).await?;
    }
    let mut servers = Servers::new(sockets);
    if !script.unregistered {
        let beta = Driver {
            version: "v1beta1",
            ..driver.clone()
        };
        let routes = Routes::new(v1::dra_plugin_server::DraPluginServer::new(driver.clone()))
            .add_service(v1beta1::dra_plugin_server::DraPluginServer::new(beta))
            .add_service(DraResourceHealthServer::new(driver.clone()));
        let info = PluginInfo {
            r#type: DRA_PLUGIN.to_owned(),
            endpoint: servers.serve(&format!("{PLUGINS}/{}/dra.sock", script.name), routes)?,
            name: driver.name,
            supported_versions: script.versions.unwrap_or(vec![v1::VERSION.to_owned()]),
        };
        registrar::offer(&mut servers, &script.name, info, &fake.log)?;
    }
    Ok(servers)
}

async fn publish(driver: &str, devices: &[String], scope: Scope<'_>) -> Result<()> {
    let class = json!({
        "apiVersion": "resource.k8s.io/v1",
        "kind": "DeviceClass",
        "metadata": {"name": driver},
        "spec": {"selectors": [{"cel": {"expression": format!("device.driver == '{driver}'")}}]},
    });
    let slice = json!({
        "apiVersion": "resource.k8s.io/v1",
        "kind": "ResourceSlice",
        "metadata": {"name": format!("{}-{driver}", scope.node)},
        "spec": {
            "driver": driver,
            "nodeName": scope.node,
            "pool": {"name": scope.node, "generation": 1, "resourceSliceCount": 1},
            "devices": devices.iter().map(|name| json!({"name": name})).collect::<Vec<_>>(),
        },
    });
    scope.api.apply("", &class).await?;
    scope.api.apply("", &slice).await
}

impl Driver {
    /// Logs a call, and gives the claims to answer for, each with the error to give it.
    fn enter(
        &self,
        method: &str,
        claims: Vec<Claim>,
        outcome: Outcome,
    ) -> tonic::Result<Vec<(Claim, String)>> {
        let mut names: Vec<_> = claims
            .iter()
            .map(|claim| format!("{}/{}", claim.namespace, claim.name))
            .collect();
        names.sort();
        self.fake
            .log
            .call(format!("{method} {} [{}]", self.version, names.join(" ")));
        let answers = claims.into_iter().filter_map(|claim| match outcome {
            Outcome::Succeeds => Some((claim, String::new())),
            Outcome::ClaimFails => Some((claim, "the device is on fire".to_owned())),
            Outcome::AnswersUnknownClaim => Some((
                Claim {
                    uid: "unknown".to_owned(),
                    ..claim
                },
                String::new(),
            )),
            Outcome::SkipsClaims | Outcome::CallFails => None,
        });
        match outcome {
            Outcome::CallFails => Err(Status::internal("the driver is on fire")),
            _ => Ok(answers.collect()),
        }
    }

    async fn prepare(&self, claims: Vec<Claim>) -> tonic::Result<NodePrepareResourcesResponse> {
        let mut response = NodePrepareResourcesResponse::default();
        for (claim, error) in
            self.enter("NodePrepareResources", claims, self.fake.script().prepare)?
        {
            let devices = self
                .prepare_claim(&claim)
                .await
                .map_err(|error| Status::unknown(format!("{error:#}")))?;
            response
                .claims
                .insert(claim.uid, NodePrepareResourceResponse { devices, error });
        }
        Ok(response)
    }

    async fn prepare_claim(&self, claim: &Claim) -> Result<Vec<Device>> {
        let claims = kube::Api::<ResourceClaim>::namespaced(self.client.clone(), &claim.namespace);
        let status = claims.get(&claim.name).await?.status;
        let results = status
            .and_then(|status| status.allocation?.devices?.results)
            .context("not allocated")?;
        let own = results
            .into_iter()
            .filter(|result| result.driver == self.name);
        own.map(|result| {
            Ok(Device {
                cdi_device_ids: vec![self.cdi_device(&result.device)?],
                request_names: vec![result.request],
                pool_name: result.pool,
                device_name: result.device,
                share_id: None,
            })
        })
        .collect()
    }

    /// Writes the CDI spec of a device, and returns its ID.
    fn cdi_device(&self, device: &str) -> Result<String> {
        let kind = format!("{}/device", self.name);
        if !self.fake.script().forgets_cdi {
            let edits = json!({"env": [format!("DEVICE={device}")]});
            let spec = json!({"cdiVersion": "0.5.0", "kind": kind, "devices": [{"name": device, "containerEdits": edits}]});
            let draft = self.cdi_dir.join(format!("{}-{device}.tmp", self.name));
            fs::write(&draft, spec.to_string())?;
            fs::rename(&draft, draft.with_extension("json"))?;
        }
        Ok(format!("{kind}={device}"))
    }

    fn unprepare(&self, claims: Vec<Claim>) -> tonic::Result<NodeUnprepareResourcesResponse> {
        let answers = self.enter(
            "NodeUnprepareResources",
            claims,
            self.fake.script().unprepare,
        )?;
        let claims = answers
            .into_iter()
            .map(|(claim, error)| (claim.uid, NodeUnprepareResourceResponse { error }));
        Ok(NodeUnprepareResourcesResponse {
            claims: claims.collect(),
        })
    }
}

/// The two versions have the same messages but are different traits.
macro_rules! serve_dra {
    ($version:ident) => {
        #[tonic::async_trait]
        impl $version::dra_plugin_server::DraPlugin for Driver {
            async fn node_prepare_resources(
                &self,
                request: Request<NodePrepareResourcesRequest>,
            ) -> tonic::Result<Response<NodePrepareResourcesResponse>> {
                let claims = request.into_inner().claims;
                self.prepare(claims).await.map(Response::new)
            }

            async fn node_unprepare_resources(
                &self,
                request: Request<NodeUnprepareResourcesRequest>,
            ) -> tonic::Result<Response<NodeUnprepareResourcesResponse>> {
                let claims = request.into_inner().claims;
                self.unprepare(claims).map(Response::new)
            }
        }
    };
}
serve_dra!(v1);
serve_dra!(v1beta1);

#[tonic::async_trait]
impl DraResourceHealth for Driver {
    type NodeWatchResourcesStream = Answers<NodeWatchResourcesResponse>;

    async fn node_watch_resources(
        &self,
        _: Request<NodeWatchResourcesRequest>,
    ) -> tonic::Result<Response<Self::NodeWatchResourcesStream>> {
        self.fake.log.registering("NodeWatchResources");
        let pool = self.pool.clone();
        let reports = self.fake.scripts().map(move |script| {
            let devices = script
                .healthy
                .into_iter()
                .map(|(device, healthy)| health(&pool, device, healthy));
            Ok(NodeWatchResourcesResponse {
                devices: devices.collect(),
            })
        });
        Ok(Response::new(reports.boxed()))
    }
}

fn health(pool: &str, device_name: String, healthy: bool) -> DeviceHealth {
    let health = if healthy {
        HealthStatus::Healthy
    } else {
        HealthStatus::Unhealthy
    };
    DeviceHealth {
        device: Some(DeviceIdentifier {
            pool_name: pool.to_owned(),
            device_name,
        }),
        health: health.into(),
        last_updated_time: k8s_openapi::jiff::Timestamp::now().as_second(),
        ..DeviceHealth::default()
    }
}
