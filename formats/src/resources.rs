//! Amounts of resources: a node's, a device's and a container's.

use serde_json::json;

use crate::names::{self, AttributeName, made_of};
use crate::schema::{Map, matching, rule, schema_of};
use crate::{Field, Object, Quantity, Resources, nearest, quoted, shapes, suggestion};

/// A node has these without a domain before them.
const NATIVE: [&str; 4] = ["cpu", "memory", "ephemeral-storage", "pods"];
/// What a container uses.
const USED: [&str; 5] = ["cpu", "memory", "ephemeral-storage", "gpu", "gpu-memory"];
const SUFFIX: &str = "([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?";

/// A bare number of bytes below this has lost its unit: no machine or device has less than a
/// megabyte, and no container uses less than a page.
const LEAST_OWNED: Quantity = Quantity::from_units(1_000_000);
const LEAST_USED: Quantity = Quantity::from_units(4096);

shapes! {
    pub struct OfNode: amounts::<NodeResource>(|amounts, map| {
        report_slips(amounts, map, LEAST_OWNED);
        for (name, field) in map.fields() {
            let is_counted = name == "pods" || names::extended_resource(name).is_ok();
            if is_counted && amounts.get(name).is_some_and(|amount| !amount.is_whole()) {
                field.expected::<()>("a whole number");
            }
        }
    });
    pub struct OfDevice: amounts::<AttributeName>(|amounts, map| report_slips(amounts, map, LEAST_OWNED));
    pub struct Usage: amounts::<UsedResource>(|amounts, map| {
        report_slips(amounts, map, LEAST_USED);
        if let Some((field, busy)) = map.get("gpu").zip(amounts.get("gpu")) && (!busy.is_whole() || busy.units() > 100) {
            field.expected::<()>("a whole percentage, from 0 to 100");
        }
    });

    pub struct NodeResource: made_of(&format!(
        r"cpu|memory|ephemeral-storage|pods|<domain>/<word>|hugepages-[0.]*[1-9][0-9]*(\.[0-9]+)?{SUFFIX}|{}",
        "attachable-volumes-[-_.A-Za-z0-9]{0,43}[A-Za-z0-9]"
    )), |field| field.name(node_resource);
    struct UsedResource: json!({"type": "string", "enum": USED}), |field| field.name(|name| match USED.contains(&name) {
        true => Ok(()),
        false => Err(format!("unknown resource; {}", suggestion(name, &USED))),
    });
    pub struct Amount: json!({"anyOf": [
        matching(&format!(r"\+?([0-9]+(\.[0-9]*)?|\.[0-9]+){SUFFIX}")),
        {"type": "number", "minimum": 0},
    ]}), |field| match field.decode::<Quantity>()? {
        amount if amount < Quantity::ZERO => field.fail(format!("{} is negative", quoted(field.text()?.trim()))),
        amount => Some(amount),
    };
}

fn amounts<K: schemars::JsonSchema + 'static>(
    check: fn(&mut Resources, &Object),
) -> schemars::Schema {
    let mut schema = schema_of::<Map<K, Amount>>()
        .clone()
        .try_into()
        .unwrap_or_default();
    rule(check)(&mut schema);
    schema
}

fn node_resource(name: &str) -> Result<(), String> {
    if let Some(size) = name.strip_prefix("hugepages-") {
        let size: Quantity = size.parse()?;
        return match size > Quantity::ZERO && size.is_whole() {
            true => names::label_key(name),
            false => Err(format!(
                "{size} is not the size of a page; write it as hugepages-2Mi"
            )),
        };
    }
    if NATIVE.contains(&name) || name.contains('/') || name.starts_with("attachable-volumes-") {
        return names::label_key(name);
    }
    let known = [&NATIVE[..], &["hugepages-2Mi", "hugepages-1Gi"]].concat();
    Err(match nearest(name, known.iter().copied()) {
        Some(_) if !name.eq_ignore_ascii_case("gpu") => {
            format!("unknown resource; {}", suggestion(name, &known))
        }
        _ => "unknown resource; an extended one needs a domain, as nvidia.com/gpu".to_owned(),
    })
}

fn report_slips(amounts: &Resources, map: &Object, least_bytes: Quantity) {
    for (name, field) in map.fields() {
        amounts
            .get(name)
            .inspect(|amount| report_slip(name, field, **amount, least_bytes));
    }
}

pub fn report_device_slip(name: &str, field: &Field, amount: Quantity) {
    report_slip(name, field, amount, LEAST_OWNED);
}

/// The usual ones, such as `512m` or `512` for `512Mi`.
fn report_slip(name: &str, field: &Field, amount: Quantity, least_bytes: Quantity) {
    let text = field.text().unwrap_or_default().trim();
    let in_bytes = ["memory", "gpu-memory", "ephemeral-storage"].contains(&name)
        || name.starts_with("hugepages-");
    let is_bare = text
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b'.');
    match text.strip_suffix('m') {
        // Kubernetes itself prints 1.1Gi as 1181116006400m, so only short numbers are suspect.
        Some(number) if in_bytes && number.len() <= 6 => field.report_slip(format!(
            "m means thousandths of a byte; write {number}Mi for mebibytes"
        )),
        _ if in_bytes && is_bare && !amount.is_zero() && amount < least_bytes => field.report_slip(format!(
            "with no unit, this is {text} bytes; write {text}Gi or {text}Mi, or {text}e0 if you mean bytes"
        )),
        _ if name == "cpu" && (text.ends_with("Mi") || text.ends_with("Gi")) => {
            field.report_slip("cpu is counted in cores, as 4 or 500m, and this is an amount of memory");
        }
        _ => {}
    }
}
