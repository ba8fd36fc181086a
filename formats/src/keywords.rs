//! How users spell the values of plain enums.

use serde::{Serialize, Serializer};

use super::{
    Checkpoint, Component, Decode, Events, Field, ProbeKind, Rpc, TopologyPolicy, TopologyScope,
    Transport,
};

macro_rules! keywords {
    ($($type:ident { $($variant:ident $name:literal),* $(,)? })*) => {$(
        impl $type {
            /// Every value, in the order of its declaration.
            pub const ALL: [Self; Self::NAMES.len()] = [$(Self::$variant),*];
            /// Their names.
            pub const NAMES: &[&str] = &[$($name),*];

            /// How files and faults spell it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl Decode for $type {
            fn decode(field: &Field) -> Option<Self> {
                Self::ALL.get(field.choice(Self::NAMES)?).copied()
            }
        }

        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }
    )*};
}

keywords! {
    Events { All "all", Warnings "warnings", None "none" }
    TopologyPolicy { None "none", BestEffort "best-effort", Restricted "restricted", SingleNumaNode "single-numa-node" }
    TopologyScope { Container "container", Pod "pod" }
    Transport { Auto "auto", Unix "unix", Memory "memory" }
    Component { Etcd "etcd", ApiServer "apiServer", Scheduler "scheduler", ControllerManager "controllerManager" }
    ProbeKind { Startup "startup", Readiness "readiness", Liveness "liveness" }
    Checkpoint { Devices "devices", Dra "dra" }
    Rpc {
        GetInfo "GetInfo",
        NotifyRegistrationStatus "NotifyRegistrationStatus",
        GetDevicePluginOptions "GetDevicePluginOptions",
        ListAndWatch "ListAndWatch",
        GetPreferredAllocation "GetPreferredAllocation",
        Allocate "Allocate",
        PreStartContainer "PreStartContainer",
        NodePrepareResources "NodePrepareResources",
        NodeUnprepareResources "NodeUnprepareResources",
        NodeWatchResources "NodeWatchResources",
    }
}
