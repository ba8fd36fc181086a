//! The devices of a built-in DRA driver.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::dealt;
use super::identity::{self, Identity};
use crate::limits::MAX_DEVICES;
use crate::names::{AttributeName, DnsLabel, LabelKey, LabelValue, SemanticVersion};
use crate::resources::{Amount, report_device_slip};
use crate::schema::{Map, OneOrMore, rule, schema_of, short_for};
use crate::{Content, Field, Object, Quantity, shapes};

/// The API server's limit on a device's attributes and capacities together.
const MAX_ENTRIES: usize = 32;
/// Its limit on the text of an attribute.
const MAX_ATTRIBUTE_BYTES: usize = 64;

/// Amounts by the name of a counter set, and then of a counter.
pub type Counters = BTreeMap<String, BTreeMap<String, Quantity>>;
pub(super) type CountersShape = Map<DnsLabel, Map<DnsLabel, Amount>>;

/// One device, or with `count` so many like ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule(Self::check))]
pub struct Device {
    #[schemars(with = "DnsLabel")]
    pub name: String,
    /// They are named `<name>-<index>`, counting on from earlier groups of that name.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = MAX_DEVICES))]
    pub count: Option<u32>,
    /// A list is dealt out to the nodes in turn. In text, `{uuid}` stands for the device's own UUID,
    /// and `{uuid:NAME}` for one that the devices of a node share.
    #[serde(default, with = "dealt", skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "Map<AttributeName, OneOrMore<Attribute>>")]
    pub attributes: BTreeMap<String, Vec<Attribute>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "Map<AttributeName, Capacity>")]
    pub capacity: BTreeMap<String, Capacity>,
    /// What each takes of the driver's `sharedCounters` while it is allocated.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "CountersShape")]
    pub counters: Counters,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub taints: Vec<DeviceTaint>,
    /// Lets claims share it, each consuming some of its capacity.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allow_multiple_allocations: bool,
    /// Its pod is bound once its claim's status has all of these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<LabelKey>")]
    pub binding_conditions: Vec<String>,
    /// Its pod is scheduled anew once its claim's status has any of these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<LabelKey>")]
    pub binding_failure_conditions: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub binds_to_node: bool,
}

/// A quantity, alone or with the amounts that a claim may consume of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = short_for("value"))]
pub struct Capacity {
    #[schemars(with = "Amount")]
    pub value: Quantity,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_policy: Option<RequestPolicy>,
}

/// As in a ResourceSlice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RequestPolicy {
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<Quantity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    valid_values: Option<Vec<Quantity>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    valid_range: Option<ValidRange>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct ValidRange {
    min: Quantity,
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<Quantity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<Quantity>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DeviceTaint {
    #[schemars(with = "LabelKey")]
    pub key: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(with = "LabelValue")]
    pub value: String,
    #[schemars(extend("enum" = ["NoSchedule", "NoExecute", "None"]))]
    pub effect: String,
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

impl From<Quantity> for Capacity {
    fn from(value: Quantity) -> Self {
        let request_policy = None;
        Self {
            value,
            request_policy,
        }
    }
}

impl From<&str> for Attribute {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl From<u32> for Attribute {
    fn from(number: u32) -> Self {
        Self::Int(number.into())
    }
}

impl Device {
    pub fn named(name: impl Into<String>) -> Self {
        let name = name.into();
        Self {
            name,
            ..Self::default()
        }
    }

    pub fn with(mut self, name: &str, value: impl Into<Attribute>) -> Self {
        self.attributes.insert(name.to_owned(), vec![value.into()]);
        self
    }

    /// The attribute of this name, if it is text.
    pub fn text(&self, name: &str) -> Option<&str> {
        match self.attributes.get(name)?.first()? {
            Attribute::String(text) => Some(text),
            _ => None,
        }
    }

    /// Each text among its attributes.
    pub(crate) fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let values = self.attributes.values_mut().flatten();
        values.filter_map(|value| match value {
            Attribute::String(text) => Some(text),
            _ => None,
        })
    }

    /// A single device, as a ResourceSlice of `resource.k8s.io/v1` lists it on this machine.
    pub fn published(&self, machine: &Identity) -> Value {
        let typed = |values| match dealt::turn(values, machine.index) {
            Some(Attribute::Bool(truth)) => json!({"bool": truth}),
            Some(Attribute::Int(number)) => json!({"int": number}),
            Some(Attribute::String(text)) => json!({"string": machine.fill(text)}),
            version => json!(version),
        };
        let mut device = json!(self);
        let attributes = self.attributes.iter();
        device["attributes"] = attributes.map(|(name, it)| (name, typed(it))).collect();
        if let Some(fields) = device.as_object_mut()
            && fields.remove("counters").is_some()
        {
            let sets = published_counters(&self.counters, "counterSet");
            fields.insert("consumesCounters".into(), sets.into());
        }
        device
    }

    fn check(&mut self, device: &Object) {
        let total = self.attributes.len() + self.capacity.len();
        if total > MAX_ENTRIES {
            let why =
                format!("with capacity that makes {total} entries, and the limit is {MAX_ENTRIES}");
            device.report("attributes", why);
        }
        if self
            .texts_mut()
            .any(|text| identity::filled_length(text) > MAX_ATTRIBUTE_BYTES)
        {
            let why = format!(
                "with its UUID, a text is longer than the limit of {MAX_ATTRIBUTE_BYTES} bytes"
            );
            device.report("attributes", why);
        }
        let capacities = device.with("capacity", Field::open_object);
        for (name, field) in capacities.iter().flat_map(Object::fields) {
            if let (Content::Scalar(_), Some(it)) = (&field.tree().content, self.capacity.get(name))
            {
                report_device_slip(name, field, it.value);
            }
        }
        if !self.allow_multiple_allocations
            && self.capacity.values().any(|it| it.request_policy.is_some())
        {
            device.report(
                "capacity",
                "a requestPolicy takes `allowMultipleAllocations: true`",
            );
        }
        let pair = ["bindingConditions", "bindingFailureConditions"];
        if pair.iter().any(|name| device.has(name)) {
            pair.iter().for_each(|name| _ = device.require(name));
        }
    }
}

/// Counter sets as a ResourceSlice lists them, each with its name in the field `key`.
pub fn published_counters(sets: &Counters, key: &str) -> Vec<Value> {
    let set = |(name, counters): (_, &BTreeMap<_, _>)| {
        let values = counters
            .iter()
            .map(|(name, it)| (name, json!({"value": it})));
        json!({key: name, "counters": Value::from_iter(values)})
    };
    sets.iter().map(set).collect()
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
