//! The fields that belong to single kinds of fault.

use super::behavior;
use crate::fault::GRPC_CODES;
use crate::{
    Action, CallMatch, Checkpoint, ContainerExit, Content, Decode, DeviceRef, Devices, Field,
    NodeCondition, Object, PluginMatch, names,
};

const KNOWN_CONDITIONS: [&str; 5] = [
    "Ready",
    "MemoryPressure",
    "DiskPressure",
    "PIDPressure",
    "NetworkUnavailable",
];

pub const STATUSES: &[&str] = &["True", "False", "Unknown"];

/// Every gRPC code but OK.
pub const ERROR_CODES: &[&str] = GRPC_CODES.split_at(1).1;

const UNKNOWN_CODE: i32 = 2;

/// 128 and SIGKILL.
const KILLED: i32 = 137;

pub fn message(fault: &Object, default: &str) -> String {
    fault
        .with("message", Field::short_text)
        .unwrap_or_else(|| default.to_owned())
}

pub fn condition(fault: &Object) -> Option<Action> {
    let status = fault.with("status", |field| match field.text()? {
        // What a JSON boolean, or a YAML tool's reading of `True`, comes to.
        "true" => Some("True"),
        "false" => Some("False"),
        _ => field.keyword(STATUSES),
    });
    let (reason, message) = (
        fault.with("reason", Field::short_text),
        fault.with("message", Field::short_text),
    );
    let kind = fault.with("type", |field| field.name(condition_type))?;
    let status = status
        .unwrap_or(if kind == "Ready" { "False" } else { "True" })
        .to_owned();
    Some(Action::Condition(NodeCondition {
        kind,
        status,
        reason,
        message,
    }))
}

/// Any name is a condition, but a misspelt standard one would have none of its effects.
fn condition_type(text: &str) -> Result<(), String> {
    let letters = text.replace(['-', '_', ' '], "");
    let mut known = KNOWN_CONDITIONS.into_iter();
    // `Ready` is too short for a slip to be told from another word.
    let long = known.clone().filter(|name| *name != "Ready");
    let same = known.find(|known| known.eq_ignore_ascii_case(&letters));
    match same.or_else(|| crate::misspelt(&letters, long, 1)) {
        Some(known) if known != text => Err(format!("Kubernetes spells it {known}")),
        _ => names::label_key(text),
    }
}

pub fn plugin(fault: &Object) -> PluginMatch {
    if fault.has("resource") {
        fault.forbid(&["driver"], "cannot go with resource; give one of the two");
    }
    let resource = fault.with("resource", |field| field.name(names::extended_resource));
    // Another vendor's driver may have capitals in its name.
    let driver = fault.with("driver", |field| {
        field.name(|name| names::short_name(&name.to_ascii_lowercase()))
    });
    resource
        .map(PluginMatch::Resource)
        .or(driver.map(PluginMatch::Driver))
        .unwrap_or(PluginMatch::Any)
}

pub fn devices(fault: &Object) -> Devices {
    let ids = fault.with("devices", |field| {
        match field.one_or_more(DeviceRef::decode)? {
            ids if ids.is_empty() => {
                field.fail("the list is empty; leave it out to choose every device")
            }
            ids => Some(ids),
        }
    });
    Devices {
        plugin: plugin(fault),
        ids: ids.unwrap_or_default(),
    }
}

/// A bare number is an index, and anything else an ID.
impl Decode for DeviceRef {
    fn decode(field: &Field) -> Option<Self> {
        match &field.tree().content {
            Content::Scalar(scalar) if scalar.json().is_number() => {
                field.integer(0..=u32::MAX as usize).map(Self::Index)
            }
            Content::Scalar(scalar) if !scalar.text.is_empty() => field.short_text().map(Self::Id),
            _ => field.expected("a device's ID or its index"),
        }
    }
}

fn calls(fault: &Object) -> Option<CallMatch> {
    let calls = CallMatch {
        plugin: plugin(fault),
        skip: fault.or("skip", 0),
        times: fault.with("times", |times| times.integer(1..=u32::MAX)),
        rpc: fault.optional("rpc")?,
    };
    if let Some(field) = calls.rpc.foreign_field() {
        let advice = match field {
            "resource" => "DRA drivers; choose one with driver",
            _ => "device plugins; choose one with resource",
        };
        let name = calls.rpc.name();
        fault.forbid(&[field], &format!("{name} is a call to {advice}"));
    }
    Some(calls)
}

pub fn plugin_error(fault: &Object) -> Option<Action> {
    let code = fault.with("code", |code| code.choice(ERROR_CODES));
    Some(Action::PluginError {
        code: code.map_or(UNKNOWN_CODE, |place| place as i32 + 1),
        message: message(fault, "injected fault"),
        calls: calls(fault)?,
    })
}

pub fn plugin_delay(fault: &Object) -> Option<Action> {
    Some(Action::PluginDelay {
        delay: fault.optional("delay"),
        calls: calls(fault)?,
    })
}

pub fn container_exit(fault: &Object) -> Option<Action> {
    let oom_killed = fault.or("oomKilled", false);
    Some(Action::ContainerExit(ContainerExit {
        pods: behavior::pod_match(fault, "pod"),
        container: fault.with("container", |field| field.name(names::dns_label)),
        exit_code: fault
            .with("exitCode", behavior::exit_code)
            .unwrap_or(if oom_killed { KILLED } else { 1 }),
        oom_killed,
    }))
}

pub fn image_pull_error(fault: &Object) -> Option<Action> {
    Some(Action::ImagePullError {
        image: fault.with("image", |image| image.name(names::image)),
        message: message(fault, "failed to pull and unpack image: injected fault"),
    })
}

pub fn checkpoint_loss(fault: &Object) -> Option<Action> {
    Some(Action::CheckpointLoss {
        checkpoint: fault.or("checkpoint", Checkpoint::Devices),
        corrupt: fault.or("corrupt", false),
    })
}
