//! The one table of fault kinds and their fields. The decoder follows it, and so can help texts
//! and API descriptions.

use super::behavior::MAX_EXIT_CODE;
use super::fault_fields::{self, ERROR_CODES, STATUSES};
use crate::limits::MAX_NODES;
use crate::{Action, Checkpoint, Component, Fault, Object, Rpc};

/// A value of `kind`.
pub struct FaultKind {
    pub name: &'static str,
    pub description: &'static str,
    /// The fields that it has beside the common ones.
    pub own_fields: &'static [FaultField],
    /// The common fields that it does not take.
    pub without: &'static [&'static str],
    /// Reads its own fields. That the required ones are there is checked from the table.
    pub(super) build: fn(&Object) -> Option<Action>,
}

/// A field of a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FaultField {
    pub name: &'static str,
    pub takes: FieldType,
    pub required: bool,
    /// One line, with the default if there is one.
    pub description: &'static str,
}

/// What a field takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldType {
    Bool,
    Integer {
        min: u64,
        max: u64,
    },
    /// A number above 0, and at most 100.
    Percent,
    Text,
    /// One of these words.
    Choice(&'static [&'static str]),
    Duration,
    /// A duration, or a range of them.
    DurationRange,
    /// Text in kubectl's syntax, or a map of labels.
    Selector,
    /// A name, or a list of one or more.
    Names,
    /// A device, or a list of one or more. Text is an ID and a number is an index.
    Devices,
}

impl FaultKind {
    /// Every field that it takes beside `kind`, its own first.
    pub fn fields(&self) -> impl Iterator<Item = &'static FaultField> + use<> {
        let without = self.without;
        let common = Fault::COMMON_FIELDS
            .iter()
            .filter(move |field| !without.contains(&field.name));
        self.own_fields.iter().chain(common)
    }

    /// Whether it acts on nodes, and not on the control plane.
    pub fn has_nodes(&self) -> bool {
        !self.without.contains(&"nodes")
    }
}

const fn optional(name: &'static str, takes: FieldType, description: &'static str) -> FaultField {
    FaultField {
        name,
        takes,
        required: false,
        description,
    }
}

const fn required(name: &'static str, takes: FieldType, description: &'static str) -> FaultField {
    FaultField {
        name,
        takes,
        required: true,
        description,
    }
}

const fn integer(min: u64, max: u64) -> FieldType {
    FieldType::Integer { min, max }
}

const ONE_SHOT: &[&str] = &["for"];

const GRACEFUL: FaultField = optional(
    "graceful",
    FieldType::Bool,
    "Shuts pods down first. Default: false.",
);
const RESOURCE: FaultField = optional(
    "resource",
    FieldType::Text,
    "The device plugin, by its resource. Default: every plugin and driver.",
);
const DRIVER: FaultField = optional(
    "driver",
    FieldType::Text,
    "The DRA driver, by its name, in place of `resource`.",
);
const DEVICES: FaultField = optional(
    "devices",
    FieldType::Devices,
    "Devices by ID, or by index from 0. Default: all.",
);
const RPC: FaultField = required(
    "rpc",
    FieldType::Choice(Rpc::NAMES),
    "The method whose calls are hit.",
);
const SKIP: FaultField = optional(
    "skip",
    integer(0, u32::MAX as u64),
    "So many calls pass first, on each node. Default: 0.",
);
const TIMES: FaultField = optional(
    "times",
    integer(1, u32::MAX as u64),
    "Then so many are hit. Default: all.",
);
const MESSAGE: FaultField = optional(
    "message",
    FieldType::Text,
    "The error's text. The default says that it is injected.",
);

impl Fault {
    /// The fields that say where and when, which kinds have in common.
    pub const COMMON_FIELDS: &[FaultField] = &[
        optional("nodes", FieldType::Names, "Chooses nodes by name."),
        optional("pool", FieldType::Text, "Chooses the nodes of a pool."),
        optional(
            "selector",
            FieldType::Selector,
            "Chooses nodes by labels, as `a=b,c!=d`.",
        ),
        optional(
            "count",
            integer(1, MAX_NODES as u64),
            "Narrows the choice to so many nodes, at random.",
        ),
        optional(
            "percent",
            FieldType::Percent,
            "Narrows the choice to this share of its nodes, at random.",
        ),
        optional(
            "seed",
            integer(0, u64::MAX),
            "Makes the random choice repeatable.",
        ),
        optional(
            "after",
            FieldType::Duration,
            "The wait before it begins. Default: 0s.",
        ),
        optional(
            "stagger",
            FieldType::Duration,
            "The wait between one node's turn and the next one's. Default: 0s.",
        ),
        optional(
            "for",
            FieldType::Duration,
            "How long it lasts, from each node's turn.",
        ),
    ];

    /// Every kind.
    pub const KINDS: &[FaultKind] = &[
        FaultKind {
            name: "reboot",
            description: "Cuts the power and boots again.",
            own_fields: &[GRACEFUL],
            without: &[],
            build: |fault| {
                Some(Action::Reboot {
                    graceful: fault.or("graceful", false),
                })
            },
        },
        FaultKind {
            name: "power-off",
            description: "Cuts the power, and keeps it off until the fault ends.",
            own_fields: &[GRACEFUL],
            without: &[],
            build: |fault| {
                Some(Action::PowerOff {
                    graceful: fault.or("graceful", false),
                })
            },
        },
        FaultKind {
            name: "kubelet-restart",
            description: "Restarts the kubelet. Containers go on.",
            own_fields: &[],
            without: &[],
            build: |_| Some(Action::KubeletRestart),
        },
        FaultKind {
            name: "kubelet-stop",
            description: "Stops the kubelet until the fault ends. Containers go on.",
            own_fields: &[],
            without: &[],
            build: |_| Some(Action::KubeletStop),
        },
        FaultKind {
            name: "partition",
            description: "Cuts the node's way to the API server.",
            own_fields: &[],
            without: &[],
            build: |_| Some(Action::Partition),
        },
        FaultKind {
            name: "api-delay",
            description: "Slows the node's way to the API server.",
            own_fields: &[required(
                "delay",
                FieldType::DurationRange,
                "The added latency.",
            )],
            without: &[],
            build: |fault| {
                Some(Action::ApiDelay {
                    delay: fault.optional("delay")?,
                })
            },
        },
        FaultKind {
            name: "delete-node",
            description: "Deletes the Node object, once, and leaves its pods.",
            own_fields: &[],
            without: ONE_SHOT,
            build: |_| Some(Action::DeleteNode),
        },
        FaultKind {
            name: "condition",
            description: "Sets a node condition. Memory, disk and PID pressure also reject and evict pods.",
            own_fields: &[
                required(
                    "type",
                    FieldType::Text,
                    "The condition, such as MemoryPressure, Ready or one of your own.",
                ),
                optional(
                    "status",
                    FieldType::Choice(STATUSES),
                    "Its status. Default: False for Ready, else True.",
                ),
                optional("reason", FieldType::Text, "Its reason."),
                optional("message", FieldType::Text, "Its message."),
            ],
            without: &[],
            build: fault_fields::condition,
        },
        FaultKind {
            name: "device-unhealthy",
            description: "Reports devices as unhealthy.",
            own_fields: &[RESOURCE, DRIVER, DEVICES],
            without: &[],
            build: |fault| Some(Action::DeviceUnhealthy(fault_fields::devices(fault))),
        },
        FaultKind {
            name: "device-removed",
            description: "Takes devices out of the node.",
            own_fields: &[RESOURCE, DRIVER, DEVICES],
            without: &[],
            build: |fault| Some(Action::DeviceRemoved(fault_fields::devices(fault))),
        },
        FaultKind {
            name: "plugin-crash",
            description: "Stops a device plugin or DRA driver until the fault ends.",
            own_fields: &[RESOURCE, DRIVER],
            without: &[],
            build: |fault| Some(Action::PluginCrash(fault_fields::plugin(fault))),
        },
        FaultKind {
            name: "plugin-error",
            description: "Fails calls to a device plugin or DRA driver.",
            own_fields: &[
                RPC,
                RESOURCE,
                DRIVER,
                SKIP,
                TIMES,
                optional(
                    "code",
                    FieldType::Choice(ERROR_CODES),
                    "The gRPC status code. Default: Unknown.",
                ),
                MESSAGE,
            ],
            without: &[],
            build: fault_fields::plugin_error,
        },
        FaultKind {
            name: "plugin-delay",
            description: "Slows or hangs calls to a device plugin or DRA driver.",
            own_fields: &[
                RPC,
                RESOURCE,
                DRIVER,
                SKIP,
                TIMES,
                optional(
                    "delay",
                    FieldType::DurationRange,
                    "How long each call is held. Default: until the fault ends.",
                ),
            ],
            without: &[],
            build: fault_fields::plugin_delay,
        },
        FaultKind {
            name: "container-exit",
            description: "Ends the running containers that match, once.",
            own_fields: &[
                optional("namespace", FieldType::Text, "Only pods in this namespace."),
                optional("pod", FieldType::Text, "Only pods of this name."),
                optional(
                    "labels",
                    FieldType::Selector,
                    "Only pods with these labels.",
                ),
                optional(
                    "container",
                    FieldType::Text,
                    "Only containers of this name.",
                ),
                optional(
                    "exitCode",
                    integer(0, MAX_EXIT_CODE as u64),
                    "The exit code. Default: 1, or 137 with `oomKilled`.",
                ),
                optional(
                    "oomKilled",
                    FieldType::Bool,
                    "Ends them as OOMKilled. Default: false.",
                ),
            ],
            without: ONE_SHOT,
            build: fault_fields::container_exit,
        },
        FaultKind {
            name: "image-pull-error",
            description: "Fails image pulls.",
            own_fields: &[
                optional("image", FieldType::Text, "Only this image. Default: all."),
                MESSAGE,
            ],
            without: &[],
            build: fault_fields::image_pull_error,
        },
        FaultKind {
            name: "sandbox-error",
            description: "Fails the creation of pod sandboxes.",
            own_fields: &[MESSAGE],
            without: &[],
            build: |fault| {
                let message = fault_fields::message(
                    fault,
                    "failed to setup network for sandbox: injected fault",
                );
                Some(Action::SandboxError { message })
            },
        },
        FaultKind {
            name: "checkpoint-loss",
            description: "Deletes or corrupts a kubelet's checkpoint, once.",
            own_fields: &[
                optional(
                    "checkpoint",
                    FieldType::Choice(Checkpoint::NAMES),
                    "Which one. Default: devices.",
                ),
                optional(
                    "corrupt",
                    FieldType::Bool,
                    "Damages the file in place of deleting it. Default: false.",
                ),
            ],
            without: ONE_SHOT,
            build: fault_fields::checkpoint_loss,
        },
        FaultKind {
            name: "control-plane-stop",
            description: "Stops a component of the control plane that `up` started, until the fault ends.",
            own_fields: &[required(
                "component",
                FieldType::Choice(Component::NAMES),
                "The component.",
            )],
            without: &[
                "nodes", "pool", "selector", "count", "percent", "seed", "stagger",
            ],
            build: |fault| {
                Some(Action::ControlPlaneStop {
                    component: fault.optional("component")?,
                })
            },
        },
    ];
}
