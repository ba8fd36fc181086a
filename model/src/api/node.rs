//! Nodes.

use std::sync::Arc;

use fauxlet_formats::Resources;
use serde::{Deserialize, Serialize};

use super::{FLEET_LABEL, Meta, Named, Player, Text, Time, shared};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Node {
    pub metadata: Meta,
    pub spec: NodeSpec,
    pub status: NodeStatus,
}

impl Node {
    /// The name of the fleet that created it.
    pub fn fleet(&self) -> Option<&str> {
        self.metadata.labels.get(FLEET_LABEL).map(String::as_str)
    }

    pub fn belongs_to(&self, player: &Player) -> bool {
        Player::of(&self.metadata).as_ref() == Some(player)
    }

    /// Whether a fleet that adopted it has written its status. Such a fleet gives the machine the
    /// Node's UID, which no kubelet does and no copy of the Node keeps.
    pub fn was_adopted(&self) -> bool {
        self.status.node_info.system_uuid == *self.metadata.uid
    }

    /// Whether its status is a real kubelet's. KWOK and the autoscalers report versions such as `fake`.
    pub fn shows_a_kubelet(&self) -> bool {
        let info = &self.status.node_info;
        info.kubelet_version.starts_with("v1.") && !info.boot_id.is_empty() && !self.was_adopted()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct NodeSpec {
    #[serde(rename = "podCIDR")]
    pub pod_cidr: Text,
    #[serde(rename = "providerID")]
    pub provider_id: Text,
    #[serde(deserialize_with = "shared")]
    pub taints: Arc<[Taint]>,
    pub unschedulable: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Taint {
    pub key: String,
    pub value: String,
    pub effect: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeStatus {
    #[serde(deserialize_with = "shared")]
    pub capacity: Resources,
    #[serde(deserialize_with = "shared")]
    pub allocatable: Resources,
    #[serde(deserialize_with = "shared")]
    pub conditions: Arc<[NodeCondition]>,
    pub addresses: Box<[Address]>,
    pub node_info: SystemInfo,
    #[serde(deserialize_with = "shared")]
    pub declared_features: Option<Arc<[String]>>,
    pub volumes_in_use: Vec<String>,
    pub volumes_attached: Vec<Named>,
}

impl NodeStatus {
    pub fn condition(&self, kind: &str) -> Option<&NodeCondition> {
        self.conditions
            .iter()
            .find(|condition| condition.kind == kind)
    }

    pub fn is_ready(&self) -> bool {
        self.condition("Ready")
            .is_some_and(|ready| ready.status == "True")
    }

    pub fn internal_ip(&self) -> Option<&str> {
        let internal = self
            .addresses
            .iter()
            .find(|address| address.kind == "InternalIP");
        internal.map(|internal| internal.address.as_str())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeCondition {
    #[serde(rename = "type")]
    pub kind: Text,
    pub status: Text,
    #[serde(deserialize_with = "shared")]
    pub reason: Text,
    #[serde(deserialize_with = "shared")]
    pub message: Text,
    pub last_heartbeat_time: Option<Time>,
    pub last_transition_time: Option<Time>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Address {
    #[serde(rename = "type")]
    pub kind: Text,
    pub address: Text,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SystemInfo {
    #[serde(rename = "machineID")]
    pub machine_id: String,
    #[serde(rename = "systemUUID")]
    pub system_uuid: String,
    #[serde(rename = "bootID")]
    pub boot_id: String,
    pub kernel_version: Text,
    pub os_image: Text,
    pub container_runtime_version: Text,
    pub kubelet_version: Text,
    pub kube_proxy_version: Text,
    pub operating_system: Text,
    pub architecture: Text,
}
