//! A pool's `devicePlugins` and `draDrivers`.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Origin, bounded_list, resolve, resources};
use crate::arguments::{self, Takes, argument};
use crate::defaults::{DEFAULT_DRIVER, DEFAULT_RESOURCE};
use crate::limits::{MAX_DEVICES, MAX_PLUGINS};
use crate::{
    Attribute, Content, Decode, DevicePlugin, DraDriver, Field, Object, Plugin, PluginCommand,
    PluginSource, Resources, names,
};

/// The most that a kubelet's topology manager accepts.
pub const MAX_NUMA_NODES: u32 = 8;
/// The API server allows a device 32 attributes and capacities, and the driver adds `index` and `uuid`.
pub const MAX_ATTRIBUTES: usize = 30;
/// The API server's limit on the text of an attribute.
pub const MAX_ATTRIBUTE_BYTES: usize = 64;

pub fn device_plugins(
    pool: &Object,
    capacity: &Resources,
    origin: Origin,
) -> Vec<Plugin<DevicePlugin>> {
    let mut seen = BTreeSet::new();
    let fields = [
        "resource",
        "count",
        "numaNodes",
        "preStart",
        "preferredAllocation",
    ];
    bounded_list(pool, "devicePlugins", MAX_PLUGINS, |field| {
        plugin(field, &fields, origin, |object| {
            let plugin = device_plugin(object)?;
            let resource = &plugin.resource;
            if !seen.insert(resource.clone()) {
                object.report(
                    "resource",
                    format!(
                        "an earlier plugin of this pool serves {resource}; keep one of the two"
                    ),
                );
            } else if capacity.contains_key(resource) {
                object.report("resource", format!("{resource} is in the pool's capacity too; remove it there, since the plugin reports it"));
            }
            Some(plugin)
        })
    })
}

pub fn dra_drivers(pool: &Object, origin: Origin) -> Vec<Plugin<DraDriver>> {
    let mut seen = BTreeSet::new();
    let fields = [
        "name",
        "count",
        "attributes",
        "capacity",
        "rewriteCdi",
        "extendedResource",
    ];
    bounded_list(pool, "draDrivers", MAX_PLUGINS, |field| {
        plugin(field, &fields, origin, |object| {
            let driver = dra_driver(object)?;
            if !seen.insert(driver.name.clone()) {
                object.report(
                    "name",
                    format!(
                        "an earlier driver of this pool is named {}; rename one",
                        driver.name
                    ),
                );
            }
            Some(driver)
        })
    })
}

/// A plugin that has either a `command` or the `built_in_fields`.
fn plugin<B>(
    field: &Field,
    built_in_fields: &[&str],
    origin: Origin,
    built_in: impl FnOnce(&Object) -> Option<B>,
) -> Option<Plugin<B>> {
    let plugin = field.object(
        &[
            built_in_fields,
            &["startsFirst", "command", "env", "mountNamespace"],
        ]
        .concat(),
    )?;
    let starts_first = plugin.or("startsFirst", false);
    let source = match (plugin.has("command"), origin) {
        (false, _) => {
            plugin.forbid(
                &["env", "mountNamespace"],
                "is only for a plugin that has a command",
            );
            PluginSource::BuiltIn(built_in(&plugin)?)
        }
        (true, Origin::File(folder)) => {
            plugin.forbid(
                built_in_fields,
                "is only for a built-in plugin; one with a command decides this itself",
            );
            PluginSource::Command(command(&plugin, folder)?)
        }
        (true, Origin::Request) => {
            plugin.report(
                "command",
                "commands are never taken over HTTP; put this pool in the fleet file",
            );
            return None;
        }
    };
    Some(Plugin {
        starts_first,
        source,
    })
}

fn command(plugin: &Object, folder: &Path) -> Option<PluginCommand> {
    let env = plugin.with("env", |env| {
        env.map(names::variable, |_, value| argument(value))
    });
    let mount_namespace = plugin.or("mountNamespace", false);
    let field = plugin.require("command")?;
    let mut command = arguments::list(field, Takes::Command)?;
    match command.first_mut() {
        // As in a shell, a name with no slash is looked up in PATH.
        Some(program) if program.contains('/') && !program.starts_with('{') => {
            *program = resolve(field, program, folder)?
        }
        Some(program) if !program.is_empty() => {}
        _ => return field.fail("names no program; write it as [./my-plugin, --flag]"),
    }
    Some(PluginCommand {
        command,
        env: env.unwrap_or_default(),
        mount_namespace,
    })
}

/// The field `name` if it passes `rule`, or `default` if it is not there.
fn name_or(
    object: &Object,
    name: &str,
    rule: fn(&str) -> Result<(), String>,
    default: &str,
) -> Option<String> {
    object
        .get(name)
        .map_or_else(|| Some(default.to_owned()), |field| field.name(rule))
}

fn device_count(plugin: &Object) -> u32 {
    plugin
        .with("count", |count| count.integer(0..=MAX_DEVICES))
        .unwrap_or(1)
}

fn device_plugin(plugin: &Object) -> Option<DevicePlugin> {
    Some(DevicePlugin {
        count: device_count(plugin),
        numa_nodes: plugin
            .with("numaNodes", |count| count.integer(0..=MAX_NUMA_NODES))
            .unwrap_or(0),
        pre_start: plugin.or("preStart", false),
        preferred_allocation: plugin.or("preferredAllocation", false),
        resource: name_or(
            plugin,
            "resource",
            names::extended_resource,
            DEFAULT_RESOURCE,
        )?,
    })
}

fn dra_driver(driver: &Object) -> Option<DraDriver> {
    let attributes = driver
        .with("attributes", |field| {
            field.map(names::device_attribute, |_, value| value.decode())
        })
        .unwrap_or_default();
    let capacity = driver
        .with("capacity", resources::of_device)
        .unwrap_or_default();
    let total = attributes.len() + capacity.len();
    if total > MAX_ATTRIBUTES {
        driver.report(
            "attributes",
            format!("with capacity that makes {total} entries, and the limit is {MAX_ATTRIBUTES}"),
        );
    }
    Some(DraDriver {
        count: device_count(driver),
        attributes,
        capacity,
        rewrite_cdi: driver.or("rewriteCdi", true),
        extended_resource: driver.with("extendedResource", |field| {
            field.name(names::extended_resource)
        }),
        name: name_or(driver, "name", names::short_name, DEFAULT_DRIVER)?,
    })
}

/// From a scalar, typed by its look, or from a map of one type to its value, as in a ResourceSlice.
impl Decode for Attribute {
    fn decode(field: &Field) -> Option<Self> {
        if let Content::Scalar(scalar) = &field.tree().content {
            // Only a number that prints as it was written: 007 stays text.
            let integer = scalar
                .text
                .parse()
                .ok()
                .filter(|number: &i64| !scalar.quoted && number.to_string() == scalar.text);
            let typed = scalar
                .json()
                .as_bool()
                .map(Self::Bool)
                .or(integer.map(Self::Int));
            return typed.or_else(|| text_attribute(field));
        }
        let what = "text, a whole number, true, false or {version: 1.2.3}";
        if !matches!(&field.tree().content, Content::Map(entries) if entries.len() == 1) {
            return field.expected(what);
        }
        match &field.entries()?[..] {
            [("string", value)] => text_attribute(value),
            [("int", value)] => value.decode().map(Self::Int),
            [("bool", value)] => value.decode().map(Self::Bool),
            [("version", value)] => value.name(names::semantic_version).map(Self::Version),
            _ => field.expected(what),
        }
    }
}

fn text_attribute(field: &Field) -> Option<Attribute> {
    match field.text()? {
        text if text.len() <= MAX_ATTRIBUTE_BYTES => Some(Attribute::String(text.to_owned())),
        _ => field.fail(format!(
            "is longer than the {MAX_ATTRIBUTE_BYTES} bytes that Kubernetes allows"
        )),
    }
}
