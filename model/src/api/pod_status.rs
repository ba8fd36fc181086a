//! The status of a pod.

use std::sync::Arc;

use fauxlet_formats::Resources;
use serde::{Deserialize, Serialize};

use super::{Requirements, Text, Time, shared};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodStatus {
    pub phase: Phase,
    pub reason: Option<String>,
    pub message: Option<String>,
    #[serde(deserialize_with = "shared")]
    pub conditions: Arc<[PodCondition]>,
    #[serde(rename = "hostIP")]
    pub host_ip: Option<Text>,
    #[serde(rename = "podIP")]
    pub pod_ip: Option<Text>,
    pub start_time: Option<Time>,
    pub observed_generation: Option<i64>,
    #[serde(deserialize_with = "shared")]
    pub allocated_resources: Resources,
    pub resources: Option<Box<Requirements>>,
    pub init_container_statuses: Box<[ContainerStatus]>,
    pub container_statuses: Box<[ContainerStatus]>,
    pub ephemeral_container_statuses: Box<[ContainerStatus]>,
    pub resource_claim_statuses: Box<[ClaimStatus]>,
    pub extended_resource_claim_status: Option<Box<ExtendedClaimStatus>>,
}

impl PodStatus {
    pub fn condition(&self, kind: &str) -> Option<&PodCondition> {
        self.conditions
            .iter()
            .find(|condition| condition.kind == kind)
    }

    /// The statuses of containers of every kind.
    pub fn containers(&self) -> impl Iterator<Item = &ContainerStatus> {
        let init = self.init_container_statuses.iter();
        init.chain(&self.container_statuses)
            .chain(&self.ephemeral_container_statuses)
    }

    pub fn container(&self, name: &str) -> Option<&ContainerStatus> {
        self.containers().find(|status| status.name == name)
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Deserialize,
    Serialize,
    utoipa::ToSchema
)]
pub enum Phase {
    #[default]
    Pending,
    Running,
    Succeeded,
    Failed,
    #[serde(other)]
    Unknown,
}

impl Phase {
    pub fn is_terminal(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed)
    }
}

/// What is unset is written as null, which clears it in a patch.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodCondition {
    #[serde(rename = "type")]
    pub kind: Text,
    pub status: Text,
    pub reason: Option<Text>,
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_probe_time: Option<Time>,
    pub last_transition_time: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
}

impl PodCondition {
    pub fn is_true(&self) -> bool {
        self.status == "True"
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerStatus {
    pub name: Text,
    pub state: ContainerState,
    pub last_state: ContainerState,
    pub ready: bool,
    pub started: Option<bool>,
    pub restart_count: i32,
    #[serde(deserialize_with = "shared")]
    pub image: Text,
    #[serde(rename = "imageID", deserialize_with = "shared")]
    pub image_id: Text,
    #[serde(rename = "containerID", skip_serializing_if = "Text::is_empty")]
    pub container_id: Text,
    #[serde(
        skip_serializing_if = "Resources::is_empty",
        deserialize_with = "shared"
    )]
    pub allocated_resources: Resources,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources: Option<Requirements>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub volume_mounts: Box<[VolumeMount]>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub allocated_resources_status: Box<[ResourceStatus]>,
}

/// At most one of the three is set.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct ContainerState {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting: Option<Box<Waiting>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub running: Option<Running>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terminated: Option<Box<Terminated>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Waiting {
    pub reason: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Running {
    pub started_at: Option<Time>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Terminated {
    pub exit_code: i32,
    pub reason: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    pub started_at: Option<Time>,
    pub finished_at: Option<Time>,
    #[serde(rename = "containerID", skip_serializing_if = "Text::is_empty")]
    pub container_id: Text,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct ResourceStatus {
    pub name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<ResourceHealth>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct ResourceHealth {
    #[serde(rename = "resourceID")]
    pub resource_id: String,
    pub health: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// The ResourceClaim that was made from a template.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimStatus {
    pub name: String,
    pub resource_claim_name: Option<String>,
}

/// The ResourceClaim that the scheduler made for a pod's extended resources.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExtendedClaimStatus {
    pub resource_claim_name: String,
    pub request_mappings: Vec<RequestMapping>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RequestMapping {
    pub container_name: String,
    pub resource_name: String,
    pub request_name: String,
}

/// A mount, as both a container's spec and its status give it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeMount {
    pub name: Text,
    #[serde(deserialize_with = "shared")]
    pub mount_path: Text,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recursive_read_only: Option<Text>,
    /// Only a spec has this and the next two.
    #[serde(skip_serializing)]
    pub bind_mount_options: Option<serde::de::IgnoredAny>,
    #[serde(skip_serializing)]
    pub sub_path: Option<Box<str>>,
    #[serde(skip_serializing)]
    pub sub_path_expr: Option<Box<str>>,
}
