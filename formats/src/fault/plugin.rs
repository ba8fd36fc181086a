//! Faults on device plugins, DRA drivers and CSI drivers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::{FromRepr, IntoStaticStr, VariantArray};

use crate::limits::MAX_TEXT_BYTES;
use crate::names::{self, ExtendedResource};
use crate::schema::{OneOrMore, matching, rule};
use crate::{Content, DurationRange, Object, shapes};

#[derive(
    Clone,
    Debug,
    PartialEq,
    Serialize,
    Deserialize,
    JsonSchema,
    IntoStaticStr
)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum PluginFault {
    /// Reports devices as unhealthy.
    DeviceUnhealthy(Devices),
    /// Takes devices out of the node.
    DeviceRemoved(Devices),
    /// Stops a plugin or driver until the fault ends.
    PluginCrash(PluginMatch),
    /// Fails calls to a plugin or driver.
    PluginError {
        #[serde(flatten)]
        calls: CallMatch,
        /// The gRPC status code.
        #[serde(default)]
        code: ErrorCode,
        /// The error's text.
        #[serde(default = "injected")]
        #[schemars(length(max = MAX_TEXT_BYTES))]
        message: String,
    },
    /// Slows or hangs calls to a plugin or driver.
    PluginDelay {
        #[serde(flatten)]
        calls: CallMatch,
        /// How long each call is held. Default: until the fault ends.
        #[serde(skip_serializing_if = "Option::is_none")]
        delay: Option<DurationRange>,
    },
}

fn injected() -> String {
    "injected fault".to_owned()
}

/// Chooses plugins. With neither field, it chooses all.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema
)]
#[schemars(transform = rule(Self::check), extend("not" = both("resource", "driver", &[])))]
pub struct PluginMatch {
    /// The device plugin, by its resource. Default: every plugin and driver.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<ExtendedResource>")]
    pub resource: Option<String>,
    /// The DRA or CSI driver, by its name, in place of `resource`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<DriverName>")]
    pub driver: Option<String>,
}

/// Chooses devices.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Devices {
    #[serde(flatten)]
    pub plugin: PluginMatch,
    #[serde(flatten)]
    pub devices: DeviceChoice,
}

/// Chooses among the devices of a plugin, or among a node's GPUs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule(Self::check))]
pub struct DeviceChoice {
    /// Devices by ID, or by index from 0. Default: all.
    #[serde(default, rename = "devices", skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "OneOrMore<DeviceRef>", extend("x-takes" = "DEVICE,..."))]
    #[schemars(example = [0], example = [1, 2])]
    pub ids: Vec<DeviceRef>,
    /// So many devices on each node, at random, in place of `devices`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1))]
    pub device_count: Option<u32>,
}

impl DeviceChoice {
    fn check(&mut self, fault: &Object) {
        if fault.has("devices") {
            fault.forbid(
                &["deviceCount"],
                "cannot go with devices; give one of the two",
            );
        }
    }
}

/// A device, by its ID or by its place among the plugin's devices, from 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum DeviceRef {
    Id(String),
    Index(usize),
}

/// Chooses calls to plugins. Calls are counted on each node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(transform = rule(Self::check), extend("not" = Self::clashes()))]
pub struct CallMatch {
    #[serde(flatten)]
    pub plugin: PluginMatch,
    /// The method whose calls are hit.
    pub rpc: Rpc,
    /// So many calls pass first, on each node.
    #[serde(default)]
    pub skip: u32,
    /// Then so many are hit. Default: all.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1))]
    pub times: Option<u32>,
}

/// A method that is called on a plugin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, JsonSchema, IntoStaticStr, VariantArray)]
pub enum Rpc {
    GetInfo,
    NotifyRegistrationStatus,
    GetDevicePluginOptions,
    ListAndWatch,
    GetPreferredAllocation,
    Allocate,
    PreStartContainer,
    NodePrepareResources,
    NodeUnprepareResources,
    NodeWatchResources,
    NodeGetInfo,
    NodeGetCapabilities,
    NodeStageVolume,
    NodeUnstageVolume,
    NodePublishVolume,
    NodeUnpublishVolume,
    NodeExpandVolume,
    CreateVolume,
    DeleteVolume,
    ControllerPublishVolume,
    ControllerUnpublishVolume,
    ControllerExpandVolume,
}

/// gRPC's status codes but for OK, as grpc-go spells them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Serialize, Deserialize, JsonSchema, IntoStaticStr, FromRepr)]
#[repr(i32)]
pub enum ErrorCode {
    Canceled = 1,
    #[default]
    Unknown,
    InvalidArgument,
    DeadlineExceeded,
    NotFound,
    AlreadyExists,
    PermissionDenied,
    ResourceExhausted,
    FailedPrecondition,
    Aborted,
    OutOfRange,
    Unimplemented,
    Internal,
    Unavailable,
    DataLoss,
    Unauthenticated,
}

shapes! {
    /// Another vendor's driver may have capitals in its name.
    struct DriverName: matching("[A-Za-z0-9]([-.A-Za-z0-9]{0,61}[A-Za-z0-9])?"),
        |field| field.name(|name| names::short_name(&name.to_ascii_lowercase()));
    impl DeviceRef: json!({
        "type": ["string", "integer"], "minLength": 1, "maxLength": MAX_TEXT_BYTES, "minimum": 0, "maximum": u32::MAX,
    }), |field| match &field.tree().content {
        Content::Scalar(it) if it.json().is_number() => field.integer(0..=u32::MAX as usize).map(Self::Index),
        Content::Scalar(it) if (1..=MAX_TEXT_BYTES).contains(&it.text.len()) => Some(Self::Id(it.text.clone())),
        _ => field.expected("a device's ID or its index"),
    };
}

impl PluginFault {
    pub fn plugin(&self) -> &PluginMatch {
        match self {
            Self::DeviceUnhealthy(devices) | Self::DeviceRemoved(devices) => &devices.plugin,
            Self::PluginError { calls, .. } | Self::PluginDelay { calls, .. } => &calls.plugin,
            Self::PluginCrash(plugin) => plugin,
        }
    }

    pub fn calls(&self) -> Option<&CallMatch> {
        match self {
            Self::PluginError { calls, .. } | Self::PluginDelay { calls, .. } => Some(calls),
            Self::DeviceUnhealthy(_) | Self::DeviceRemoved(_) | Self::PluginCrash(_) => None,
        }
    }

    pub(super) fn shows_at_once(&self) -> bool {
        match self {
            Self::DeviceUnhealthy(_) | Self::DeviceRemoved(_) | Self::PluginCrash(_) => true,
            Self::PluginError { calls, .. } => {
                matches!(calls.rpc, Rpc::ListAndWatch | Rpc::NodeWatchResources)
            }
            Self::PluginDelay { .. } => false,
        }
    }
}

impl PluginMatch {
    /// The field and the name by which it chooses, unless it chooses all.
    pub fn only(&self) -> Option<(&'static str, &str)> {
        let resource = self.resource.as_deref().map(|it| ("resource", it));
        resource.or(self.driver.as_deref().map(|it| ("driver", it)))
    }

    fn check(&mut self, fault: &Object) {
        if fault.has("resource") {
            fault.forbid(&["driver"], "cannot go with resource; give one of the two");
        }
    }
}

/// What a plugin is to its kubelet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, strum::Display, utoipa::ToSchema)]
pub enum PluginKind {
    #[strum(to_string = "device plugin")]
    DevicePlugin,
    #[serde(rename = "DRAPlugin")]
    #[strum(to_string = "DRA driver")]
    DraDriver,
    #[serde(rename = "CSIPlugin")]
    #[strum(to_string = "CSI driver")]
    CsiDriver,
}

impl PluginKind {
    /// The field by which a fault chooses one.
    pub fn field(self) -> &'static str {
        match self {
            Self::DevicePlugin => "resource",
            Self::DraDriver | Self::CsiDriver => "driver",
        }
    }
}

impl CallMatch {
    fn check(&mut self, fault: &Object) {
        let Some(own) = self.rpc.callee() else { return };
        let why = format!(
            "{} is a call to {own}s; choose one with {}",
            self.rpc.name(),
            own.field()
        );
        let others = ["resource", "driver"]
            .into_iter()
            .filter(|it| *it != own.field());
        fault.forbid(&Vec::from_iter(others), &why);
    }

    /// What the rules refuse, for the API's description.
    fn clashes() -> Value {
        let foreign = |field: &str| {
            let rpcs = Rpc::VARIANTS
                .iter()
                .filter(|rpc| rpc.callee().is_some_and(|it| it.field() != field));
            both(field, "rpc", &Vec::from_iter(rpcs.map(|rpc| rpc.name())))
        };
        let calls = ["resource", "driver"].into_iter().map(foreign);
        json!({"anyOf": Vec::from_iter(calls.chain([both("resource", "driver", &[])]))})
    }
}

/// The schema of an object that has both fields, the `second` with one of the `words` if there are any.
pub(super) fn both(first: &str, second: &str, words: &[&str]) -> Value {
    let given = json!({"not": {"type": "null"}});
    let wanted = if words.is_empty() {
        given.clone()
    } else {
        json!({"enum": words})
    };
    json!({"required": [first, second], "properties": {first: given, second: wanted}, "additionalProperties": true})
}

impl Rpc {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether it goes to the controller side of a CSI driver, which no kubelet calls.
    pub fn is_for_controller(self) -> bool {
        use Rpc::*;
        matches!(
            self,
            CreateVolume
                | DeleteVolume
                | ControllerPublishVolume
                | ControllerUnpublishVolume
                | ControllerExpandVolume
        )
    }

    /// The kind of plugin that gets this call, unless every kind does.
    pub fn callee(self) -> Option<PluginKind> {
        use Rpc::*;
        match self {
            GetInfo | NotifyRegistrationStatus => None,
            GetDevicePluginOptions
            | ListAndWatch
            | GetPreferredAllocation
            | Allocate
            | PreStartContainer => Some(PluginKind::DevicePlugin),
            NodePrepareResources | NodeUnprepareResources | NodeWatchResources => {
                Some(PluginKind::DraDriver)
            }
            NodeGetInfo
            | NodeGetCapabilities
            | NodeStageVolume
            | NodeUnstageVolume
            | NodePublishVolume
            | NodeUnpublishVolume
            | NodeExpandVolume
            | CreateVolume
            | DeleteVolume
            | ControllerPublishVolume
            | ControllerUnpublishVolume
            | ControllerExpandVolume => Some(PluginKind::CsiDriver),
        }
    }
}
