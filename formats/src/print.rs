//! Serializes the checked types as users write them, so that the output reads back the same.
//!
//! Types whose fields are those of the file derive `Serialize` where they are declared.

use std::time::Duration;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{
    Action, AdoptSelector, CallMatch, DurationRange, Fault, PluginMatch, Selector, Version,
    format_duration, grpc_code_name,
};

macro_rules! serialize_as_displayed {
    ($($type:ty)*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )*};
}

serialize_as_displayed!(AdoptSelector DurationRange Selector Version);

impl Serialize for Fault {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = Entries(serializer.serialize_map(None)?);
        let unless_zero = |time: Duration| (!time.is_zero()).then(|| format_duration(time));
        map.put("kind", self.action.kind())?;
        map.put_some("nodes", unless_empty(&self.nodes))?;
        map.put_some("pool", self.pool.as_ref())?;
        map.put_some("selector", self.selector.as_ref())?;
        map.put_some("count", self.count)?;
        map.put_some("percent", self.percent)?;
        map.put_some("seed", self.seed)?;
        map.put_some("after", unless_zero(self.after))?;
        map.put_some("stagger", unless_zero(self.stagger))?;
        map.put_some("for", self.lasts.map(format_duration))?;
        map.put_action(&self.action)?;
        map.0.end()
    }
}

fn unless_empty<T>(list: &[T]) -> Option<&[T]> {
    (!list.is_empty()).then_some(list)
}

/// The fields of a fault, as they are written out.
struct Entries<M>(M);

impl<M: SerializeMap> Entries<M> {
    fn put(&mut self, key: &str, value: impl Serialize) -> Result<(), M::Error> {
        self.0.serialize_entry(key, &value)
    }

    fn put_some(&mut self, key: &str, value: Option<impl Serialize>) -> Result<(), M::Error> {
        value.map_or(Ok(()), |value| self.put(key, value))
    }

    fn put_action(&mut self, action: &Action) -> Result<(), M::Error> {
        match action {
            Action::KubeletRestart
            | Action::KubeletStop
            | Action::Partition
            | Action::DeleteNode => Ok(()),
            Action::Reboot { graceful } | Action::PowerOff { graceful } => {
                self.put("graceful", graceful)
            }
            Action::ApiDelay { delay } => self.put("delay", delay),
            Action::Condition(condition) => {
                self.put("type", &condition.kind)?;
                self.put("status", &condition.status)?;
                self.put_some("reason", condition.reason.as_ref())?;
                self.put_some("message", condition.message.as_ref())
            }
            Action::DeviceUnhealthy(devices) | Action::DeviceRemoved(devices) => {
                self.put_plugin(&devices.plugin)?;
                self.put_some("devices", unless_empty(&devices.ids))
            }
            Action::PluginCrash(plugin) => self.put_plugin(plugin),
            Action::PluginError {
                calls,
                code,
                message,
            } => {
                self.put_calls(calls)?;
                self.put("code", grpc_code_name(*code))?;
                self.put("message", message)
            }
            Action::PluginDelay { calls, delay } => {
                self.put_calls(calls)?;
                self.put_some("delay", *delay)
            }
            Action::ContainerExit(exit) => {
                self.put_some("namespace", exit.pods.namespace.as_ref())?;
                self.put_some("pod", exit.pods.name.as_ref())?;
                self.put_some(
                    "labels",
                    Some(&exit.pods.labels).filter(|labels| !labels.is_empty()),
                )?;
                self.put_some("container", exit.container.as_ref())?;
                self.put("exitCode", exit.exit_code)?;
                self.put("oomKilled", exit.oom_killed)
            }
            Action::ImagePullError { image, message } => {
                self.put_some("image", image.as_ref())?;
                self.put("message", message)
            }
            Action::SandboxError { message } => self.put("message", message),
            Action::CheckpointLoss {
                checkpoint,
                corrupt,
            } => {
                self.put("checkpoint", checkpoint)?;
                self.put("corrupt", corrupt)
            }
            Action::ControlPlaneStop { component } => self.put("component", component),
        }
    }

    fn put_plugin(&mut self, plugin: &PluginMatch) -> Result<(), M::Error> {
        match plugin {
            PluginMatch::Any => Ok(()),
            PluginMatch::Resource(resource) => self.put("resource", resource),
            PluginMatch::Driver(driver) => self.put("driver", driver),
        }
    }

    fn put_calls(&mut self, calls: &CallMatch) -> Result<(), M::Error> {
        self.put_plugin(&calls.plugin)?;
        self.put("rpc", calls.rpc)?;
        self.put("skip", calls.skip)?;
        self.put_some("times", calls.times)
    }
}
