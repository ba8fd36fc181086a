//! A pool's `devicePlugins`, `draDrivers` and `csiDrivers`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::arguments::{Argument, Takes, report_splits, resolve};
use crate::limits::MAX_DEVICES;
use crate::names::{
    AttributeName, ExtendedResource, LabelKey, SemanticVersion, ShortName, Variable,
};
use crate::resources::OfDevice;
use crate::schema::{Map, field_names, rule, schema_of};
use crate::{Content, DurationRange, Field, Object, Origin, Resources, shapes};

/// The API server allows a device 32 attributes and capacities, and the driver adds `index` and `uuid`.
pub(crate) const MAX_ATTRIBUTES: usize = 30;
/// The API server's limit on the text of an attribute.
const MAX_ATTRIBUTE_BYTES: usize = 64;
const MAX_TOPOLOGY_KEYS: usize = 16;

/// A plugin that runs on each node of a pool: built in, or with a `command`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule(Self::check), bound = "B: JsonSchema + Serialize + DeserializeOwned + 'static")]
pub struct Plugin<B> {
    /// Whether it is back before a starting kubelet admits its pods.
    #[serde(default)]
    pub starts_first: bool,
    #[serde(flatten)]
    #[schemars(with = "EitherSource<B>")]
    pub source: PluginSource<B>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum PluginSource<B> {
    Command(PluginCommand),
    BuiltIn(B),
}

/// The fields of both, so that a mistake in them is told as such.
#[derive(JsonSchema)]
struct EitherSource<B> {
    #[serde(flatten)]
    _built_in: B,
    #[serde(flatten)]
    _command: Option<PluginCommand>,
}

/// A program to start for each node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PluginCommand {
    /// The program and its arguments. A relative path starts from the file's folder. `{root}`, `{node}`,
    /// `{cdi}` and `{kubeconfig}` are replaced here and in `env`.
    #[schemars(with = "Vec<Argument>")]
    pub command: Vec<String>,
    #[serde(default)]
    #[schemars(with = "Map<Variable, Argument>")]
    pub env: BTreeMap<String, String>,
    /// Shows the node's folder at `/var/lib/kubelet` and its CDI folder at `/var/run/cdi`.
    #[serde(default)]
    pub mount_namespace: bool,
}

/// The built-in device plugin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct DevicePlugin {
    #[schemars(with = "ExtendedResource")]
    pub resource: String,
    #[schemars(range(max = MAX_DEVICES))]
    pub count: u32,
    /// Devices are split evenly over this many NUMA nodes. With 0 they have no topology.
    // A kubelet's topology manager accepts no more.
    #[schemars(range(max = 8))]
    pub numa_nodes: u32,
    /// Asks for PreStartContainer calls.
    pub pre_start: bool,
    /// Offers GetPreferredAllocation.
    pub preferred_allocation: bool,
}

/// The built-in DRA driver.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[schemars(transform = rule(Self::check))]
pub struct DraDriver {
    #[schemars(with = "ShortName")]
    pub name: String,
    #[schemars(range(max = MAX_DEVICES))]
    pub count: u32,
    /// Of each device.
    #[schemars(with = "Map<AttributeName, Attribute>", extend("maxProperties" = MAX_ATTRIBUTES))]
    pub attributes: BTreeMap<String, Attribute>,
    /// Of each device.
    #[schemars(with = "OfDevice", extend("maxProperties" = MAX_ATTRIBUTES))]
    pub capacity: Resources,
    /// Whether a repeated prepare writes the claim's CDI spec again.
    pub rewrite_cdi: bool,
    /// The extended resource that the driver's DeviceClass backs.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<ExtendedResource>")]
    pub extended_resource: Option<String>,
}

/// The name of the built-in CSI driver that serves the class `standard`.
pub const DEFAULT_CSI_DRIVER: &str = "csi.fauxlet.dev";

/// The built-in CSI driver.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct CsiDriver {
    #[schemars(with = "ShortName")]
    pub name: String,
    /// How many of its volumes the scheduler puts on a node. 0 is no limit.
    #[schemars(range(max = i32::MAX))]
    pub max_volumes: u32,
    /// A volume can be used only on nodes that have the same values of these labels as its first.
    #[schemars(with = "Vec<LabelKey>", length(max = MAX_TOPOLOGY_KEYS))]
    pub topology_keys: Vec<String>,
    pub delays: VolumeDelays,
}

/// How long the controller side of the built-in CSI driver takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct VolumeDelays {
    pub provision: DurationRange,
    pub attach: DurationRange,
    pub detach: DurationRange,
    pub expand: DurationRange,
    pub delete: DurationRange,
}

impl Default for CsiDriver {
    fn default() -> Self {
        Self {
            name: DEFAULT_CSI_DRIVER.to_owned(),
            max_volumes: 0,
            topology_keys: Vec::new(),
            delays: VolumeDelays::default(),
        }
    }
}

/// The value of a DRA device's attribute.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Attribute {
    Bool(bool),
    Int(i64),
    String(String),
    Version { version: String },
}

impl Default for DevicePlugin {
    fn default() -> Self {
        Self {
            resource: "nvidia.com/gpu".to_owned(),
            count: 1,
            numa_nodes: 0,
            pre_start: false,
            preferred_allocation: false,
        }
    }
}

impl Default for DraDriver {
    fn default() -> Self {
        Self {
            name: "gpu.example.com".to_owned(),
            count: 1,
            attributes: BTreeMap::new(),
            capacity: Resources::new(),
            rewrite_cdi: true,
            extended_resource: None,
        }
    }
}

impl<B> Plugin<B> {
    /// A built-in plugin that starts after its kubelet has admitted pods, as a DaemonSet's does.
    pub fn built_in(settings: B) -> Self {
        Self {
            starts_first: false,
            source: PluginSource::BuiltIn(settings),
        }
    }

    /// Its settings, if it is built in.
    pub fn settings(&self) -> Option<&B> {
        match &self.source {
            PluginSource::BuiltIn(settings) => Some(settings),
            PluginSource::Command(_) => None,
        }
    }

    /// Its program, if it is not.
    pub fn command(&self) -> Option<&PluginCommand> {
        match &self.source {
            PluginSource::BuiltIn(_) => None,
            PluginSource::Command(command) => Some(command),
        }
    }
}

impl<B: JsonSchema + 'static> Plugin<B> {
    fn check(&mut self, plugin: &Object) {
        let Some(field) = plugin.get("command") else {
            return plugin.forbid(
                &field_names::<PluginCommand>(),
                "is only for a plugin that has a command",
            );
        };
        if field.origin() == Origin::Request {
            return field
                .report_key("commands are never taken over HTTP; put this pool in the fleet file");
        }
        plugin.forbid(
            &field_names::<B>(),
            "is only for a built-in plugin; one with a command decides this itself",
        );
        report_splits(field, Some(Takes::Command));
        if let PluginSource::Command(PluginCommand { command, .. }) = &mut self.source {
            match command.first_mut() {
                // As in a shell, a name with no slash is looked up in PATH.
                Some(program) if program.contains('/') && !program.starts_with('{') => {
                    *program = resolve(field, program).unwrap_or_default()
                }
                Some(program) if !program.is_empty() => {}
                _ => field.report("names no program; write it as [./my-plugin, --flag]"),
            }
        }
    }
}

/// The settings of each built-in one of a pool's `plugins`, with its item of the list `name`.
pub(super) fn built_in<'p, 'a, B>(
    pool: &Object<'a>,
    name: &str,
    plugins: &'p [Plugin<B>],
) -> Vec<(&'p B, Object<'a>)> {
    let all = pool.beside(name, plugins).into_iter();
    let meant = all.filter(|(_, object)| !object.has("command"));
    meant
        .filter_map(|(plugin, object)| Some((plugin.settings()?, object)))
        .collect()
}

impl DraDriver {
    fn check(&mut self, driver: &Object) {
        let total = self.attributes.len() + self.capacity.len();
        if total > MAX_ATTRIBUTES {
            let why = format!(
                "with capacity that makes {total} entries, and the limit is {MAX_ATTRIBUTES}"
            );
            driver.report("attributes", why);
        }
    }
}

shapes! {
    struct AttributeText: json!({"type": "string", "maxLength": MAX_ATTRIBUTE_BYTES});
    impl Attribute: attribute_schema(), attribute;
}

fn attribute_schema() -> Value {
    let plain = [
        ("string", schema_of::<AttributeText>()),
        ("int", schema_of::<i64>()),
        ("bool", schema_of::<bool>()),
    ];
    let typed = plain
        .into_iter()
        .chain([("version", schema_of::<SemanticVersion>())]);
    let typed = typed
        .map(|(name, it)| json!({"type": "object", "required": [name], "properties": {name: it}}));
    json!({"anyOf": Vec::from_iter(plain.map(|(_, it)| it.clone()).into_iter().chain(typed))})
}

/// From a scalar, typed by its look, or from a map of one type to its value, as in a ResourceSlice.
fn attribute(field: &Field) -> Option<Attribute> {
    let what = "text, a whole number, true, false or {version: 1.2.3}";
    match &field.tree().content {
        Content::Scalar(scalar) => match scalar.json() {
            Value::Bool(truth) => Some(Attribute::Bool(truth)),
            // Only a number that prints as it was written: 007 stays text.
            Value::Number(number) if number.is_i64() && number.to_string() == scalar.text => {
                number.as_i64().map(Attribute::Int)
            }
            _ => field.decode_as::<AttributeText, _>(),
        },
        Content::Map(entries) if entries.len() == 1 => match &field.entries()?[..] {
            [("string", value)] => value.decode_as::<AttributeText, _>(),
            [("int", value)] => value.decode().map(Attribute::Int),
            [("bool", value)] => value.decode().map(Attribute::Bool),
            [("version", value)] => Some(Attribute::Version {
                version: value.decode_as::<SemanticVersion, _>()?,
            }),
            _ => field.expected(what),
        },
        _ => field.expected(what),
    }
}
