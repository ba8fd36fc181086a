//! The kubelet's gRPC APIs for devices.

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
