//! Pods and their specs.

use std::sync::Arc;

use fauxlet_formats::Resources;
use serde::Deserialize;

use super::meta::Named;
use super::pod_status::VolumeMount;
use super::requirements::Requirements;
use super::volume::{DataRef, PodField, ResourceField, Volume};
use super::{Labels, Meta, NodeSelector, PodStatus, Taint, Text, shared};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Pod {
    pub metadata: Meta,
    pub spec: PodSpec,
    pub status: PodStatus,
    /// Why the pod could not be read. It then holds only its metadata, node name and phase.
    #[serde(skip)]
    pub unreadable: Option<Box<str>>,
    /// For a static pod, the UID of the mirror that its status is from.
    #[serde(skip)]
    pub mirror: Option<super::Uid>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSpec {
    pub node_name: Text,
    pub init_containers: Box<[Container]>,
    pub containers: Box<[Container]>,
    pub ephemeral_containers: Box<[Container]>,
    pub restart_policy: RestartPolicy,
    pub termination_grace_period_seconds: Option<i64>,
    pub active_deadline_seconds: Option<i64>,
    pub priority: i32,
    pub host_network: bool,
    pub host_users: Option<bool>,
    #[serde(rename = "hostIPC")]
    pub host_ipc: bool,
    #[serde(deserialize_with = "shared")]
    pub node_selector: Labels,
    pub affinity: Affinity,
    #[serde(deserialize_with = "shared")]
    pub tolerations: Arc<[Toleration]>,
    pub os: Option<Named>,
    #[serde(deserialize_with = "shared")]
    pub overhead: Resources,
    pub resources: Requirements,
    #[serde(deserialize_with = "shared")]
    pub security_context: Option<Arc<SecurityContext>>,
    pub readiness_gates: Box<[ReadinessGate]>,
    pub volumes: Box<[Volume]>,
    pub resource_claims: Box<[PodClaim]>,
    pub service_account_name: Text,
    pub enable_service_links: Option<bool>,
    pub hostname: Option<Box<str>>,
    pub subdomain: Option<Box<str>>,
    #[serde(rename = "setHostnameAsFQDN")]
    pub set_hostname_as_fqdn: bool,
    pub host_aliases: Box<[HostAlias]>,
    pub dns_policy: Text,
    pub dns_config: Option<Box<DnsConfig>>,
    pub image_pull_secrets: Box<[Named]>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct DnsConfig {
    pub nameservers: Box<[String]>,
    pub searches: Box<[String]>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct HostAlias {
    pub ip: String,
    pub hostnames: Box<[String]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum RestartPolicy {
    #[default]
    Always,
    OnFailure,
    Never,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Container {
    pub name: Text,
    #[serde(deserialize_with = "shared")]
    pub image: Text,
    pub image_pull_policy: PullPolicy,
    #[serde(deserialize_with = "shared")]
    pub command: Arc<[String]>,
    #[serde(deserialize_with = "shared")]
    pub args: Arc<[String]>,
    pub working_dir: Text,
    pub stdin: bool,
    pub tty: bool,
    pub termination_message_path: Text,
    pub termination_message_policy: Text,
    #[serde(deserialize_with = "shared")]
    pub env: Arc<[EnvVar]>,
    #[serde(deserialize_with = "shared")]
    pub env_from: Arc<[EnvFrom]>,
    #[serde(deserialize_with = "shared")]
    pub ports: Arc<[Port]>,
    pub resources: Requirements,
    pub resize_policy: Box<[ResizePolicy]>,
    pub restart_policy: Option<RestartPolicy>,
    pub restart_policy_rules: Box<[RestartRule]>,
    pub volume_mounts: Box<[VolumeMount]>,
    pub volume_devices: Box<[Named]>,
    #[serde(deserialize_with = "shared")]
    pub startup_probe: Option<Arc<Probe>>,
    #[serde(deserialize_with = "shared")]
    pub readiness_probe: Option<Arc<Probe>>,
    #[serde(deserialize_with = "shared")]
    pub liveness_probe: Option<Arc<Probe>>,
    #[serde(deserialize_with = "shared")]
    pub lifecycle: Option<Arc<Lifecycle>>,
    #[serde(deserialize_with = "shared")]
    pub security_context: Option<Arc<SecurityContext>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum PullPolicy {
    Always,
    #[default]
    IfNotPresent,
    Never,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodClaim {
    pub name: String,
    pub resource_claim_name: Option<String>,
    pub resource_claim_template_name: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResizePolicy {
    pub resource_name: String,
    pub restart_policy: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RestartRule {
    pub action: String,
    pub exit_codes: ExitCodes,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ExitCodes {
    pub operator: String,
    pub values: Box<[i32]>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EnvVar {
    pub name: String,
    pub value: String,
    pub value_from: Option<Box<EnvSource>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EnvSource {
    pub config_map_key_ref: Option<DataRef>,
    pub secret_key_ref: Option<DataRef>,
    pub field_ref: Option<PodField>,
    pub resource_field_ref: Option<ResourceField>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EnvFrom {
    pub prefix: String,
    pub config_map_ref: Option<DataRef>,
    pub secret_ref: Option<DataRef>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Port {
    pub name: String,
    pub host_port: i32,
    #[serde(rename = "hostIP")]
    pub host_ip: String,
    pub protocol: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Probe {
    pub exec: Option<Exec>,
    pub http_get: Option<Endpoint>,
    pub tcp_socket: Option<Endpoint>,
    pub initial_delay_seconds: i64,
    pub timeout_seconds: i64,
    pub period_seconds: i64,
    pub success_threshold: u32,
    pub failure_threshold: u32,
    pub termination_grace_period_seconds: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Exec {
    pub command: Box<[String]>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Lifecycle {
    pub post_start: Option<Hook>,
    pub pre_stop: Option<Hook>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Endpoint {
    /// A number or a name.
    pub port: serde_json::Value,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Hook {
    pub http_get: Option<Endpoint>,
    pub exec: Option<Exec>,
    pub sleep: Option<Sleep>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Sleep {
    pub seconds: i64,
}

/// The security context of a pod or of a container.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SecurityContext {
    pub sysctls: Box<[Named]>,
    pub supplemental_groups_policy: Option<String>,
    pub app_armor_profile: Option<AppArmorProfile>,
    pub run_as_user: Option<i64>,
    pub run_as_group: Option<i64>,
    pub fs_group: Option<i64>,
    pub run_as_non_root: Option<bool>,
    pub read_only_root_filesystem: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct AppArmorProfile {
    #[serde(rename = "type")]
    pub kind: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReadinessGate {
    pub condition_type: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Affinity {
    pub node_affinity: NodeAffinity,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct NodeAffinity {
    #[serde(rename = "requiredDuringSchedulingIgnoredDuringExecution")]
    pub required: Option<NodeSelector>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Toleration {
    pub key: String,
    pub operator: String,
    pub value: String,
    pub effect: String,
}

impl Toleration {
    fn tolerates(&self, taint: &Taint) -> bool {
        let numbers = || {
            Some((
                taint.value.parse::<i64>().ok()?,
                self.value.parse::<i64>().ok()?,
            ))
        };
        (self.effect.is_empty() || self.effect == taint.effect)
            && (self.key.is_empty() || self.key == taint.key)
            && match self.operator.as_str() {
                "" | "Equal" => self.value == taint.value,
                "Exists" => true,
                "Gt" => numbers().is_some_and(|(taint, own)| taint > own),
                "Lt" => numbers().is_some_and(|(taint, own)| taint < own),
                _ => false,
            }
    }
}

/// The action of a rule that starts the whole pod anew.
pub const RESTART_ALL: &str = "RestartAllContainers";

impl Container {
    /// That of the first of its rules which takes this exit code.
    pub fn action_after(&self, code: i32) -> Option<&str> {
        let mut rules = self.restart_policy_rules.iter();
        let rule = rules
            .find(|it| it.exit_codes.values.contains(&code) == (it.exit_codes.operator == "In"));
        rule.map(|it| &*it.action)
    }
}

impl Pod {
    pub fn has_rule(&self, action: &str) -> bool {
        let mut rules = self
            .init_and_ordinary()
            .flat_map(|it| &it.restart_policy_rules);
        rules.any(|it| it.action == action)
    }

    /// `namespace/name`.
    pub fn full_name(&self) -> String {
        format!("{}/{}", self.metadata.namespace, self.metadata.name)
    }

    /// `name_namespace(uid)`, as the kubelet's messages have it.
    pub fn log_name(&self) -> String {
        let Meta {
            name,
            namespace,
            uid,
            ..
        } = &self.metadata;
        format!("{name}_{namespace}({uid})")
    }

    /// Whether it is spared by eviction, and may preempt.
    pub fn is_critical(&self) -> bool {
        self.spec.priority >= 2_000_000_000 || self.is_static()
    }

    /// Whether it is one of its pool's, whose UID is the hash of its manifest.
    pub fn is_static(&self) -> bool {
        let hash = self.metadata.annotations.get("kubernetes.io/config.hash");
        hash.is_some_and(|hash| *hash == *self.metadata.uid)
    }

    pub fn tolerates(&self, taint: &Taint) -> bool {
        self.spec
            .tolerations
            .iter()
            .any(|toleration| toleration.tolerates(taint))
    }

    pub fn init_and_ordinary(&self) -> impl Iterator<Item = &Container> {
        self.spec
            .init_containers
            .iter()
            .chain(&self.spec.containers)
    }

    /// The container's own first.
    pub fn security_contexts<'a>(
        &'a self,
        container: &'a Container,
    ) -> impl Iterator<Item = &'a Arc<SecurityContext>> {
        (container.security_context.iter()).chain(&self.spec.security_context)
    }

    /// A container of any kind.
    pub fn container(&self, name: &str) -> Option<&Container> {
        let mut all = self
            .init_and_ordinary()
            .chain(&self.spec.ephemeral_containers);
        all.find(|container| container.name == name)
    }

    /// How an event points to a container.
    pub fn field_path(&self, name: &str) -> Option<String> {
        let lists = [
            ("initContainers", &self.spec.init_containers),
            ("containers", &self.spec.containers),
            ("ephemeralContainers", &self.spec.ephemeral_containers),
        ];
        let (list, _) = lists
            .iter()
            .find(|(_, list)| list.iter().any(|one| one.name == name))?;
        Some(format!("spec.{list}{{{name}}}"))
    }
}
