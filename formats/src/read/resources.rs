//! Amounts of resources: a node's, a device's and a container's.

use crate::{Field, Object, Quantity, Resources, names, nearest, quoted, suggestion};

/// What a container uses. A node has these and `pods` without a domain before them.
const USED: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

/// A bare number of bytes below this has lost its unit: no machine or device has less than a
/// megabyte, and no container uses less than a page.
const LEAST_OWNED: Quantity = Quantity::from_units(1_000_000);
const LEAST_USED: Quantity = Quantity::from_units(4096);

/// A pool's `capacity`, over the `default` one, and its `reserved`.
pub fn of_node(pool: &Object, default: Resources) -> (Resources, Resources) {
    let given = pool.with("capacity", |field| field.map(node_resource, amount));
    let capacity_is_known = given.is_some() || !pool.has("capacity");
    let mut capacity = default;
    capacity.extend(given.unwrap_or_default());
    let within_capacity = |name: &str, field: &Field| {
        let (reserved, whole) = (
            amount(name, field)?,
            capacity.get(name).copied().unwrap_or_default(),
        );
        if capacity_is_known && node_resource(name).is_ok() && reserved > whole {
            return field.fail(format!("{reserved} is more than the capacity of {whole}"));
        }
        Some(reserved)
    };
    let reserved = pool.with("reserved", |field| {
        field.map(node_resource, within_capacity)
    });
    (capacity, reserved.unwrap_or_default().into())
}

/// The `usage` of a container.
pub fn usage(field: &Field) -> Option<Resources> {
    let known = |name: &str| match USED.contains(&name) {
        true => Ok(()),
        false => Err(format!("unknown resource; {}", suggestion(name, &USED))),
    };
    let used = |name: &str, field: &Field| plausible(name, field, LEAST_USED);
    field.map(known, used).map(Resources::from)
}

/// The `capacity` of a DRA device.
pub fn of_device(field: &Field) -> Option<Resources> {
    field
        .map(names::device_attribute, |name, field| {
            plausible(name, field, LEAST_OWNED)
        })
        .map(Resources::from)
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
    if USED.contains(&name)
        || name == "pods"
        || name.contains('/')
        || name.starts_with("attachable-volumes-")
    {
        return names::label_key(name);
    }
    let known = [&USED[..], &["pods", "hugepages-2Mi", "hugepages-1Gi"]].concat();
    Err(match nearest(name, known.iter().copied()) {
        Some(_) if !name.eq_ignore_ascii_case("gpu") => {
            format!("unknown resource; {}", suggestion(name, &known))
        }
        _ => "unknown resource; an extended one needs a domain, as nvidia.com/gpu".to_owned(),
    })
}

/// An amount that the API server accepts for the resource `name`.
fn amount(name: &str, field: &Field) -> Option<Quantity> {
    let amount = plausible(name, field, LEAST_OWNED)?;
    if !amount.is_whole() && (name == "pods" || names::extended_resource(name).is_ok()) {
        return field.expected("a whole number");
    }
    Some(amount)
}

/// An amount that is not negative, nor one of the usual slips: `512m` or `512` for `512Mi`.
fn plausible(name: &str, field: &Field, least_bytes: Quantity) -> Option<Quantity> {
    let amount: Quantity = field.decode()?;
    let text = field.text()?.trim();
    let in_bytes =
        name == "memory" || name == "ephemeral-storage" || name.starts_with("hugepages-");
    if amount < Quantity::ZERO {
        return field.fail(format!("{} is negative", quoted(text)));
    }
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
    Some(amount)
}
