//! The API server's rules for names, so that a bad one is refused before anything starts.

use std::fmt::Display;

use super::problem::quoted;

/// The label that holds the name of the fleet that owns an object.
pub const FLEET_LABEL: &str = "fauxlet.dev/fleet";
/// The label that holds the name of a node's pool.
pub const POOL_LABEL: &str = "fauxlet.dev/pool";

/// Whether `text` has 1 to `max` bytes that are `edge` ones or, away from its ends, in `inner`.
fn is_word(text: &str, max: usize, edge: fn(&u8) -> bool, inner: &[u8]) -> bool {
    let bytes = text.as_bytes();
    bytes.len() <= max
        && bytes.first().is_some_and(edge)
        && bytes.last().is_some_and(edge)
        && bytes.iter().all(|byte| edge(byte) || inner.contains(byte))
}

fn is_lower_or_digit(byte: &u8) -> bool {
    byte.is_ascii_lowercase() || byte.is_ascii_digit()
}

fn is_subdomain(text: &str) -> bool {
    text.len() <= 253
        && text
            .split('.')
            .all(|part| is_word(part, 253, is_lower_or_digit, b"-"))
}

fn is_label_word(text: &str) -> bool {
    is_word(text, 63, u8::is_ascii_alphanumeric, b"-_.")
}

fn require(holds: bool, text: &str, what: &str, rule: impl Display) -> Result<(), String> {
    match holds {
        true => Ok(()),
        false => Err(format!("{} is not {what}; use {rule}", quoted(text))),
    }
}

const LABEL_WORD: &str =
    "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";

/// The key of a label, an annotation or a taint.
pub fn label_key(text: &str) -> Result<(), String> {
    let (prefix, name) = text.split_once('/').unwrap_or(("a", text));
    let rule = "a lower-case domain before the '/', as in example.com/name";
    require(is_subdomain(prefix), text, "a valid key", rule)?;
    require(is_label_word(name), text, "a valid key", LABEL_WORD)
}

/// The value of a label or a taint, which may be empty.
pub fn label_value(text: &str) -> Result<(), String> {
    require(
        text.is_empty() || is_label_word(text),
        text,
        "a valid label value",
        LABEL_WORD,
    )
}

/// The name of a namespace or a container.
pub fn dns_label(text: &str) -> Result<(), String> {
    let rule = "at most 63 lower-case letters, digits and '-', with a letter or digit at each end";
    require(
        is_subdomain(text) && text.len() <= 63 && !text.contains('.'),
        text,
        "a valid name",
        rule,
    )
}

/// The name of a node, a pod and most other objects.
pub fn object_name(text: &str) -> Result<(), String> {
    subdomain_within(text, 253)
}

/// The name of a fleet or a DRA driver, which must also fit in a label.
pub fn short_name(text: &str) -> Result<(), String> {
    subdomain_within(text, 63)
}

/// The name of a pool. With `-99999` after it, it must fit in the label `kubernetes.io/hostname`.
pub fn pool_name(text: &str) -> Result<(), String> {
    subdomain_within(text, 57)
}

fn subdomain_within(text: &str, max: usize) -> Result<(), String> {
    let rule = format_args!(
        "at most {max} lower-case letters, digits, '-' and '.', with a letter or digit at each end"
    );
    require(
        text.len() <= max && is_subdomain(text),
        text,
        "a valid name",
        rule,
    )
}

/// A resource that a device plugin or a DeviceClass may offer.
pub fn extended_resource(text: &str) -> Result<(), String> {
    let what = "an extended resource";
    let foreign =
        text.contains('/') && !text.contains("kubernetes.io/") && !text.starts_with("requests.");
    require(
        foreign,
        text,
        what,
        "a name under a domain outside kubernetes.io, as nvidia.com/gpu",
    )?;
    label_key(text)?;
    // A quota counts it under this longer name.
    require(
        label_key(&format!("requests.{text}")).is_ok(),
        text,
        what,
        "a shorter domain",
    )
}

/// The name of a DRA device's attribute or capacity.
pub fn device_attribute(text: &str) -> Result<(), String> {
    let (domain, name) = text.split_once('/').unwrap_or(("a", text));
    let valid = short_name(domain).is_ok()
        && is_word(
            name,
            32,
            |byte| byte.is_ascii_alphanumeric() || *byte == b'_',
            b"",
        )
        && !name.starts_with(|first: char| first.is_ascii_digit());
    let rule =
        "at most 32 letters, digits and '_', with no digit first, alone or after a domain and '/'";
    require(valid, text, "a valid name", rule)
}

/// A version as semver.org defines it, which is what a DRA attribute takes.
pub fn semantic_version(text: &str) -> Result<(), String> {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_part = |part: &str| {
        is_word(
            part,
            64,
            |byte| byte.is_ascii_alphanumeric() || *byte == b'-',
            b"",
        )
    };
    let is_unpadded =
        |part: &str| is_part(part) && (part == "0" || !part.starts_with('0') || !is_digits(part));
    let (version, build) = text.split_once('+').unwrap_or((text, "0"));
    let (core, pre_release) = version.split_once('-').unwrap_or((version, "0"));
    let valid = text.len() <= 64
        && core.split('.').count() == 3
        && core
            .split('.')
            .all(|part| is_digits(part) && is_unpadded(part))
        && pre_release.split('.').all(is_unpadded)
        && build.split('.').all(is_part);
    require(
        valid,
        text,
        "a semantic version",
        "three numbers without leading zeros, as 1.2.3",
    )
}

pub fn feature_gate(text: &str) -> Result<(), String> {
    let valid = is_word(text, 253, u8::is_ascii_alphanumeric, b"")
        && text.starts_with(|first: char| first.is_ascii_uppercase());
    require(
        valid,
        text,
        "a feature gate",
        "letters and digits with a capital first, as DRAExtendedResource",
    )
}

/// A sysctl's name, or a prefix that ends in `*`.
pub fn sysctl_pattern(text: &str) -> Result<(), String> {
    let name = text
        .strip_suffix('*')
        .map_or(text, |prefix| prefix.trim_end_matches(['.', '/', '_']));
    let valid = is_word(name, 253, is_lower_or_digit, b"-_./");
    require(
        valid,
        text,
        "a sysctl",
        "a name such as net.core.somaxconn, or a prefix such as kernel.msg*",
    )
}

/// The name of an environment variable.
pub fn variable(text: &str) -> Result<(), String> {
    let valid = !text.is_empty() && !text.contains(['=', '\0']);
    require(valid, text, "a variable's name", "a name without '='")
}

/// A container image's reference. Only the runtime knows the full rule.
pub fn image(text: &str) -> Result<(), String> {
    let valid = is_word(text, 1024, u8::is_ascii_graphic, b"");
    require(
        valid,
        text,
        "an image",
        "a reference such as registry.example.com/app:1.2",
    )
}
