//! The kubelet's gRPC APIs for devices and volumes.

#[cfg(feature = "grpc")]
mod codec;
pub mod paths;
#[cfg(feature = "grpc")]
pub mod transport;

/// Brings in the code generated for one protobuf package.
macro_rules! generated {
    ($file:literal) => {
        #[expect(missing_docs, reason = "generated code")]
        mod generated {
            include!(concat!(env!("OUT_DIR"), "/", $file, ".rs"));
        }
        pub use generated::*;
    };
}

/// The device plugin API, v1beta1.
pub mod device_plugin {
    generated!("device_plugin/v1beta1");

    /// The only version that a kubelet accepts.
    pub const VERSION: &str = "v1beta1";
    /// The [`Device::health`] of a device that can be allocated.
    pub const HEALTHY: &str = "Healthy";
    /// The [`Device::health`] of one that cannot.
    pub const UNHEALTHY: &str = "Unhealthy";
}

/// The API through which the plugin watcher asks a socket in `plugins_registry` what it is.
pub mod registration {
    generated!("registration/pluginregistration");

    /// The `type` of a device plugin.
    pub const DEVICE_PLUGIN: &str = "DevicePlugin";
    /// The `type` of a DRA driver.
    pub const DRA_PLUGIN: &str = "DRAPlugin";
    /// The `type` of a CSI driver.
    pub const CSI_PLUGIN: &str = "CSIPlugin";
}

/// The Container Storage Interface.
pub mod csi {
    generated!("csi/csi.v1");

    /// How a driver lists this API among its supported versions.
    pub const VERSION: &str = "1.0.0";

    /// What a driver's node service can do.
    #[derive(Clone, Copy)]
    pub enum NodeCan {
        /// It takes NodeStageVolume and NodeUnstageVolume.
        Stage = 1,
        /// It takes NodeExpandVolume.
        Expand = 3,
        /// It tells one writer on a node from several.
        CountWriters = 5,
        /// It gives a volume to the pod's `fsGroup` itself.
        SetGroup = 6,
    }

    impl Capabilities {
        /// A list of those with these numbers.
        pub fn of(kinds: impl IntoIterator<Item = i32>) -> Self {
            let capability = |r#type| Capability {
                rpc: Some(Kind { r#type }),
            };
            Self {
                capabilities: kinds.into_iter().map(capability).collect(),
            }
        }

        /// Whether a node's list has this one.
        pub fn has(&self, wanted: NodeCan) -> bool {
            let mut kinds = self.capabilities.iter().filter_map(|it| it.rpc);
            kinds.any(|kind| kind.r#type == wanted as i32)
        }
    }

    impl VolumeCapability {
        /// For a volume whose first access mode in Kubernetes is `access`. With no `mount` it is a block device.
        pub fn new(access: &str, counts_writers: bool, mount: Option<MountVolume>) -> Self {
            let mode = match (access, counts_writers) {
                ("ReadOnlyMany", _) => AccessMode::MultiNodeReaderOnly,
                ("ReadWriteMany", _) => AccessMode::MultiNodeMultiWriter,
                (_, false) => AccessMode::SingleNodeWriter,
                ("ReadWriteOncePod", true) => AccessMode::SingleNodeSingleWriter,
                (_, true) => AccessMode::SingleNodeMultiWriter,
            };
            Self {
                block: mount.is_none().then_some(Empty {}),
                mount,
                access_mode: Some(Access { mode: mode.into() }),
            }
        }
    }
}

/// The APIs of a DRA driver.
pub mod dra {
    /// Prepare and unprepare, for kubelets from 1.34 on.
    pub mod v1 {
        generated!("dra/k8s.io.kubelet.pkg.apis.dra.v1");

        /// How a driver lists this API among its supported versions.
        pub const VERSION: &str = "v1.DRAPlugin";
    }

    /// Prepare and unprepare, for kubelets from 1.32 on. The messages are those of [`v1`].
    pub mod v1beta1 {
        // The generated code looks for the messages in a sibling module of this name.
        use super::v1;
        pub use v1::{
            Claim, Device, NodePrepareResourceResponse, NodePrepareResourcesRequest,
            NodePrepareResourcesResponse, NodeUnprepareResourceResponse,
            NodeUnprepareResourcesRequest, NodeUnprepareResourcesResponse,
        };

        #[cfg(feature = "grpc")]
        mod generated {
            include!(concat!(
                env!("OUT_DIR"),
                "/dra/k8s.io.kubelet.pkg.apis.dra.v1beta1.rs"
            ));
        }
        #[cfg(feature = "grpc")]
        pub use generated::*;

        /// How a driver lists this API among its supported versions.
        pub const VERSION: &str = "v1beta1.DRAPlugin";
    }

    /// The health of devices, v1alpha1.
    pub mod health {
        generated!("dra_health/v1alpha1");

        /// How a driver lists this API among its supported versions.
        pub const VERSION: &str = "v1alpha1.DRAResourceHealth";
    }

    /// The same in v1, for kubelets from 1.37 on. The messages are those of [`health`].
    pub mod health_v1 {
        #[cfg(feature = "grpc")]
        use super::health as v1alpha1;

        #[cfg(feature = "grpc")]
        mod generated {
            include!(concat!(env!("OUT_DIR"), "/dra_health/v1.rs"));
        }
        #[cfg(feature = "grpc")]
        pub use generated::*;

        /// How a driver lists this API among its supported versions.
        pub const VERSION: &str = "v1.DRAResourceHealth";
    }
}

/// The API that tells monitoring agents which container holds which device.
pub mod pod_resources {
    /// The current version.
    pub mod v1 {
        generated!("pod_resources_v1/v1");
    }

    /// The first version, which has only `List`.
    pub mod v1alpha1 {
        generated!("pod_resources_v1alpha1/v1alpha1");
    }
}
