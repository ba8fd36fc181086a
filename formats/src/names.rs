//! The API server's rules for names, so that a bad one is refused before anything starts.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use crate::problem::quoted;
use crate::schema::matching;
use crate::shapes;

/// The label that holds the name of the fleet that owns an object.
pub const FLEET_LABEL: &str = "fauxlet.dev/fleet";
/// The label that holds the name of a node's pool.
pub const POOL_LABEL: &str = "fauxlet.dev/pool";

const LABEL_WORD: &str =
    "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";
const DOMAIN: &str = "lower-case letters, digits, '-' and '.', with a letter or digit at each end";
/// What Kubernetes keeps for its own resources.
pub(crate) const NATIVE_RESOURCES: &str = r"kubernetes\.io/|^requests\.";

/// The schema of text that matches `pattern`, in which `<domain>`, `<label>` and `<word>` stand for
/// the parts of Kubernetes' names.
pub(crate) fn made_of(pattern: &str) -> Value {
    let pattern = pattern
        .replace("<domain>", r"<label>(\.<label>)*")
        .replace("<label>", "[a-z0-9]([-a-z0-9]*[a-z0-9])?")
        .replace("<word>", "[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?");
    matching(&pattern)
}

fn require(holds: bool, text: &str, what: &str, advice: &str) -> Result<(), String> {
    match holds {
        true => Ok(()),
        false => Err(format!("{} is not {what}; use {advice}", quoted(text))),
    }
}

/// Each row gives a shape and a function, from a pattern, the most bytes, what such a name is called,
/// advice, and perhaps a check that comes first.
macro_rules! names {
    ($($(#[$doc:meta])* $shape:ident $check:ident: $pattern:literal, $most:expr, $what:literal, $advice:expr $(, $first:ident)?;)*) => {$(
        $(#[$doc])*
        pub fn $check(text: &str) -> Result<(), String> {
            static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
                Regex::new(made_of($pattern)["pattern"].as_str().unwrap_or_default()).expect($pattern)
            });
            $($first(text)?;)?
            require(text.len() <= $most && PATTERN.is_match(text), text, $what, $advice)
        }

        shapes! {
            $(#[$doc])*
            pub struct $shape: at_most($most, made_of($pattern)), |field| field.name($check);
        }
    )*};
}

fn at_most(bytes: usize, mut schema: Value) -> Value {
    schema["maxLength"] = json!(bytes);
    schema
}

names! {
    /// The key of a label or a taint.
    LabelKey label_key: "(<domain>/)?<word>", 317, "a valid key", LABEL_WORD, has_valid_prefix;
    /// The value of a label or a taint, which may be empty.
    LabelValue label_value: "(<word>)?", 63, "a valid label value", LABEL_WORD;
    /// The name of a namespace or a container.
    DnsLabel dns_label: "<label>", 63, "a valid name",
        "at most 63 lower-case letters, digits and '-', with a letter or digit at each end";
    /// The name of a node, a pod and most other objects.
    ObjectName object_name: "<domain>", 253, "a valid name", &format!("at most 253 {DOMAIN}");
    /// Such a name, in which `*` stands for anything.
    NamePattern name_pattern: "[a-z0-9*]([-.a-z0-9*]*[a-z0-9*])?", 253, "a valid name",
        "lower-case letters, digits, '-' and '.', with * for anything";
    /// The kind of an object.
    Kind kind: "[A-Z][A-Za-z0-9]*", 63, "a kind", "letters and digits with a capital first, as Job or StatefulSet";
    /// The name of a fleet or a DRA driver, which must also fit in a label.
    ShortName short_name: "<domain>", 63, "a valid name", &format!("at most 63 {DOMAIN}");
    /// The name of a pool. With `-99999` after it, it must fit in the label `kubernetes.io/hostname`.
    PoolName pool_name: "<domain>", 57, "a valid name", &format!("at most 57 {DOMAIN}");
    /// A resource that a device plugin or a DeviceClass may offer. A quota counts it under a longer name.
    ResourceName extended_resource: "<domain>/<word>", 308, "an extended resource", "a shorter domain", is_foreign;
    /// The name of a DRA device's attribute or capacity.
    AttributeName device_attribute: "(<domain>/)?[A-Za-z_][A-Za-z0-9_]{0,31}", 96, "a valid name",
        "at most 32 letters, digits and '_', with no digit first, alone or after a domain and '/'", has_short_prefix;
    /// A version as semver.org defines it, which is what a DRA attribute takes.
    SemanticVersion semantic_version:
        r"(0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){2}(-(0|[1-9][0-9]*|[0-9]*[-A-Za-z][-A-Za-z0-9]*)(\.(0|[1-9][0-9]*|[0-9]*[-A-Za-z][-A-Za-z0-9]*))*)?(\+[-A-Za-z0-9]+(\.[-A-Za-z0-9]+)*)?",
        64, "a semantic version", "three numbers without leading zeros, as 1.2.3";
    GateName feature_gate: "[A-Z][A-Za-z0-9]*", 253, "a feature gate",
        "letters and digits with a capital first, as DRAExtendedResource";
    /// A sysctl's name, or a prefix that ends in `*`.
    Sysctl sysctl_pattern: r"[a-z0-9]([-_./a-z0-9]*[a-z0-9])?([_./]*\*)?", 255, "a sysctl",
        "a name such as net.core.somaxconn, or a prefix such as kernel.msg*";
    /// The name of an environment variable.
    Variable variable: r"[^=\x00]+", 1 << 17, "a variable's name", "a name without '='";
    /// The name of a scenario's value.
    ValueName value_name: "[A-Za-z_][A-Za-z0-9_]*", 1 << 17, "a name", "only letters, digits and '_', and no digit first";
    /// A container image's reference. Only the runtime knows the full rule.
    Image image: "[!-~]+", 1024, "an image", "a reference such as registry.example.com/app:1.2";
}

shapes! {
    /// A [`ResourceName`], with what its pattern cannot say.
    pub struct ExtendedResource: crate::schema::extended::<ResourceName>(json!({"not": {"type": "string", "pattern": NATIVE_RESOURCES}}));
}

fn prefix(text: &str) -> &str {
    text.split_once('/').map_or("a", |(prefix, _)| prefix)
}

fn has_valid_prefix(text: &str) -> Result<(), String> {
    let advice = "a lower-case domain before the '/', as in example.com/name";
    require(
        object_name(prefix(text)).is_ok(),
        text,
        "a valid key",
        advice,
    )
}

fn has_short_prefix(text: &str) -> Result<(), String> {
    require(
        prefix(text).len() <= 63,
        text,
        "a valid name",
        "a shorter domain",
    )
}

fn is_foreign(text: &str) -> Result<(), String> {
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
    require(
        prefix(text).len() <= 253 - "requests.".len(),
        text,
        what,
        "a shorter domain",
    )
}
