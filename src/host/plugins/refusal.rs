//! Why a fault cannot work on a node. The answer holds whether or not the node is running.

use fauxlet_formats::{
    Action, DeviceRef, Devices, PluginFault, PluginKind, PluginMatch, PluginSource, Rpc, Strike,
    Xid,
};
use serde_json::json;

use super::catalog::Machine;
use super::context::Context;
use super::faults::refers_to;
use super::managed::{Managed, Places, Program};

/// A plugin that a fault chooses.
struct Candidate<'a> {
    context: &'a Context,
    kind: Option<PluginKind>,
    /// What to call it.
    title: String,
    built_in: Option<&'a Managed>,
    /// Unset for a command that has yet to show its devices.
    devices: Option<Places>,
}

/// The field of a fault that does not fit a node, and why.
pub type Misfit = (&'static str, String);

/// Among how many devices it chooses, or why it cannot work.
pub fn fitness(context: &Context, action: &Action) -> Result<usize, Misfit> {
    let machine = &context.setup.machine;
    let total = match action {
        Action::Plugin(fault) => plugin_fitness(context, fault)?,
        Action::Strike(Strike::GpuXid(xid)) => {
            let count = machine.pool.hardware().gpus.len();
            let field = if count == 0 { "kind" } else { "devices" };
            missing_gpu(machine, xid).map_or(Ok(count), |why| Err((field, why)))?
        }
        _ => 0,
    };
    match action.device_count() {
        Some(count) if count as usize > total => Err((
            "deviceCount",
            format!("cannot choose {count} of its {total} devices"),
        )),
        _ => Ok(total),
    }
}

fn plugin_fitness(context: &Context, action: &PluginFault) -> Result<usize, Misfit> {
    let candidates = candidates(context, action);
    let (fit, unfit): (Vec<_>, Vec<_>) = candidates.iter().partition(|c| c.check(action).is_ok());
    let field = match fit.is_empty() {
        true => action.plugin().only().map_or("kind", |(field, _)| field),
        false => "devices",
    };
    let refusal = match (action, unfit.first()) {
        (_, Some(first)) if fit.is_empty() => first.check(action).err(),
        _ if fit.is_empty() => Some(nothing_chosen(context, action.plugin())),
        (PluginFault::DeviceUnhealthy(devices) | PluginFault::DeviceRemoved(devices), _) => {
            missing_device(&fit, devices)
        }
        _ => None,
    };
    let counts = fit.iter().filter_map(|it| Some(it.devices.as_ref()?.len()));
    refusal.map_or(Ok(counts.max().unwrap_or(0)), |why| Err((field, why)))
}

fn missing_gpu(machine: &Machine, xid: &Xid) -> Option<String> {
    let (gpus, identity) = (&machine.pool.hardware().gpus, machine.identity());
    if gpus.is_empty() {
        return Some(
            "it has no built-in GPU; give its pool `gpus`, or use device-unhealthy".to_owned(),
        );
    }
    let missing = xid.devices.ids.iter().find(|device| {
        let mut only = xid.clone();
        only.devices.ids = vec![(*device).clone()];
        !gpus
            .iter()
            .enumerate()
            .any(|(place, gpu)| only.is_on(&identity, place, gpu))
    });
    Some(format!(
        "it has no GPU {}; there are {}, counted from 0",
        json!(missing?),
        gpus.len()
    ))
}

fn candidates<'a>(context: &'a Context, action: &PluginFault) -> Vec<Candidate<'a>> {
    let (choice, mut known) = (action.plugin(), context.known.lock().clone());
    // A driver that no pod has needed yet counts only where it can be meant.
    let callee = action.calls().and_then(|calls| calls.rpc.callee());
    if choice.only().is_some() || callee == Some(PluginKind::CsiDriver) {
        let dormant = context.managed.iter().filter(|plugin| plugin.is_dormant());
        known.extend(
            dormant
                .flat_map(Managed::names)
                .map(|name| (name, Places::new())),
        );
    }
    let named = known
        .into_iter()
        .filter(|(name, _)| name.is_chosen_by(choice));
    let named = named.map(|(name, devices)| {
        let mut built_in = context.managed.iter().filter(|plugin| !plugin.is_command());
        Candidate {
            context,
            kind: name.kind,
            title: name.to_string(),
            built_in: built_in.find(|plugin| plugin.names().contains(&name)),
            devices: Some(devices),
        }
    });
    // A command that has never registered may turn out to be the one that is meant.
    let unnamed = context.managed.iter().filter(|plugin| {
        plugin.names().is_empty()
            && choice
                .only()
                .is_none_or(|(field, _)| plugin.kind.field() == field)
    });
    let unnamed = unnamed.map(|plugin| Candidate {
        context,
        kind: Some(plugin.kind),
        title: plugin.label(),
        built_in: None,
        devices: None,
    });
    named.chain(unnamed).collect()
}

fn nothing_chosen(context: &Context, choice: &PluginMatch) -> String {
    let Some((field, text)) = choice.only() else {
        return "it has no device plugin or driver".to_owned();
    };
    let wanted = format!(
        "{} {text}",
        if field == "driver" {
            field
        } else {
            "device plugin"
        }
    );
    let known = context.known.lock();
    let nearest = (known.keys()).min_by_key(|name| strsim::levenshtein(name.text(), text));
    match nearest {
        Some(nearest) => format!("it has no {wanted}; the nearest is the {nearest}"),
        None => format!("it has no {wanted}"),
    }
}

fn missing_device(plugins: &[&Candidate], chosen: &Devices) -> Option<String> {
    let lists: Vec<_> = plugins
        .iter()
        .map(|p| p.devices.as_ref())
        .collect::<Option<_>>()?;
    let all = || lists.iter().copied().flatten();
    let exists = |device: &&DeviceRef| all().any(|(id, index)| refers_to(device, *index, id));
    Some(
        match chosen.devices.ids.iter().find(|device| !exists(device))? {
            DeviceRef::Index(index) => {
                let count = lists.iter().map(|list| list.len()).max().unwrap_or(0);
                format!("it has no device {index}; there are {count}, counted from 0")
            }
            DeviceRef::Id(id) => {
                match all().min_by_key(|(other, _)| strsim::levenshtein(other, id)) {
                    Some((nearest, _)) => {
                        format!("it has no device {id:?}; the nearest is {nearest:?}")
                    }
                    None => format!("it has no device {id:?}"),
                }
            }
        },
    )
}

impl Candidate<'_> {
    fn check(&self, action: &PluginFault) -> Result<(), String> {
        let (title, is_driver) = (&self.title, self.kind == Some(PluginKind::DraDriver));
        let is_silent = self.devices.as_ref().is_some_and(Places::is_empty);
        match action {
            PluginFault::PluginError { calls, .. } | PluginFault::PluginDelay { calls, .. } => {
                self.check_call(calls.rpc)
            }
            PluginFault::DeviceRemoved(_) | PluginFault::DeviceUnhealthy(_)
                if self.kind == Some(PluginKind::CsiDriver) =>
            {
                Err(format!("{title} has no devices"))
            }
            PluginFault::DeviceRemoved(_) if is_driver && self.built_in.is_none() => Err(format!(
                "{title} is not built in, and only it can take a device out of its ResourceSlices"
            )),
            PluginFault::DeviceUnhealthy(_) if is_driver => {
                self.check_call(Rpc::NodeWatchResources)?;
                match is_silent {
                    true => Err(format!("{title} has reported the health of no device")),
                    false => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    fn check_call(&self, rpc: Rpc) -> Result<(), String> {
        let settings = self.built_in.and_then(|plugin| {
            let pool = &self.context.setup.pool;
            match (
                &plugin.program,
                &pool.hardware().device_plugins.get(plugin.index)?.source,
            ) {
                (Program::DevicePlugin(_), PluginSource::BuiltIn(settings)) => Some(settings),
                _ => None,
            }
        });
        let why = match rpc {
            _ if let Some(callee) = rpc.callee().filter(|it| Some(*it) != self.kind) => {
                &format!("that is a method of {callee}s")
            }
            _ if rpc.is_for_controller() && self.built_in.is_none() => {
                "only the built-in driver has its controller here"
            }
            Rpc::GetInfo | Rpc::NotifyRegistrationStatus if settings.is_some() => {
                "it registers through kubelet.sock"
            }
            Rpc::NodeWatchResources if !self.context.watches_health() => {
                "DRA health needs a kubelet of 1.34 or later with the feature gate ResourceHealthStatus"
            }
            Rpc::PreStartContainer if settings.is_some_and(|s| !s.pre_start) => "set its preStart",
            Rpc::GetPreferredAllocation if settings.is_some_and(|s| !s.preferred_allocation) => {
                "set its preferredAllocation"
            }
            _ => return Ok(()),
        };
        let (rpc, title) = (rpc.name(), &self.title);
        Err(format!("{rpc} is never called on {title}: {why}"))
    }
}
