//! Takes out of an observation what differs between two runs of one kubelet, and nothing more.

use std::collections::HashMap;
use std::sync::LazyLock;

use fauxlet_proto::paths::DEFAULT_ROOT;
use regex::Regex;
use serde_json::{Value, json};

use super::case::Observation;
use super::target::Place;

/// Replacements in every string, in order.
const TEXT: [(&str, &str); 14] = [
    // The start of 1970 stays: it is how a runtime says "never".
    (
        r"2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z",
        "<time in microseconds>",
    ),
    (
        r"2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{9}Z",
        "<time in nanoseconds>",
    ),
    (r"2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\dZ", "<time>"),
    (r"\b[0-9a-f]{32}\b", "<hash>"),
    (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "<uid>"),
    (r"sha256:[0-9a-f]{64}", "<digest>"),
    (
        r"(kube-api-access|generated|extended-resources)-\w{5}",
        "$1-<suffix>",
    ),
    // Devices among which the kubelet chooses at random.
    (r"\bany-\d+", "<any device>"),
    // The rest are measurements, and free text from the runtime.
    (
        r" in \S+ \(\S+ including waiting\)\. Image size: \d+ bytes",
        " in <duration> (<duration> including waiting). Image size: <size> bytes",
    ),
    (r"(?s)(probe failed: ).*", "$1<output>"),
    (r"(available: |was using )-?\d+\w*", "$1<quantity>"),
    (
        r"(rpc error: code = \w+ desc = )?failed to pull and unpack image .*",
        "<pull error>",
    ),
    (r"(?s)failed to create containerd task: .*", "<start error>"),
    (r"^(containerd://\d+\.\d+)\..*", "$1"),
];

static TEXT_RULES: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let compile =
        |(pattern, replacement)| (Regex::new(pattern).expect("a valid pattern"), replacement);
    TEXT.into_iter().map(compile).collect()
});

/// Fields whose value belongs to the host. Only that they are set is compared.
const HOST_FIELDS: [&str; 6] = [
    "machineID",
    "systemUUID",
    "kernelVersion",
    "osImage",
    "Port",
    "sizeBytes",
];

/// Lists whose order means nothing.
const SETS: [&str; 6] = [
    "events",
    "podResources",
    "devices",
    "deviceIds",
    "resources",
    "allocatedResourcesStatus",
];

/// Normalises the observations of one case. IDs are numbered as they appear, so a recording shows
/// whether a container is still the same one.
#[derive(Clone, Default)]
pub struct Normalizer {
    /// Text to replace, and its placeholder.
    names: Vec<(String, &'static str)>,
    host_ip: String,
    seen: HashMap<&'static str, Vec<String>>,
}

impl Normalizer {
    pub fn new(place: &Place, namespace: &str, host_ip: &str) -> Self {
        Self {
            names: vec![
                (place.kubelet_root.display().to_string(), "<root>"),
                (DEFAULT_ROOT.to_owned(), "<root>"),
                (namespace.to_owned(), "<namespace>"),
                (place.node.clone(), "<node>"),
            ],
            host_ip: host_ip.to_owned(),
            seen: HashMap::new(),
        }
    }

    pub fn normalize(&mut self, views: &Observation) -> Observation {
        views
            .iter()
            .map(|(subject, view)| (subject.clone(), self.field("", view)))
            .collect()
    }

    /// The items of a list count as values of the list's field.
    fn field(&mut self, name: &str, value: &Value) -> Value {
        match value {
            Value::Object(map) => map
                .iter()
                .map(|(key, value)| (key.clone(), self.field(key, value)))
                .collect(),
            Value::Array(items) => {
                let mut items: Vec<_> = items.iter().map(|item| self.field(name, item)).collect();
                if SETS.contains(&name) {
                    items.sort_by_cached_key(Value::to_string);
                }
                if name == "events" {
                    items.dedup();
                }
                Value::Array(items)
            }
            _ if HOST_FIELDS.contains(&name) => json!("<set>"),
            Value::String(text) if !text.is_empty() => json!(self.text(name, text)),
            _ => value.clone(),
        }
    }

    fn text(&mut self, field: &str, text: &str) -> String {
        match field {
            "containerID" => self.number("container", text),
            "bootID" => self.number("boot", text),
            _ if text == self.host_ip => "<host ip>".to_owned(),
            _ if text.parse::<std::net::IpAddr>().is_ok() => "<pod ip>".to_owned(),
            _ => {
                let named = self
                    .names
                    .iter()
                    .fold(text.to_owned(), |text, (name, placeholder)| {
                        text.replace(name, placeholder)
                    });
                TEXT_RULES
                    .iter()
                    .fold(named, |text, (pattern, replacement)| {
                        pattern.replace_all(&text, *replacement).into_owned()
                    })
            }
        }
    }

    fn number(&mut self, kind: &'static str, id: &str) -> String {
        let seen = self.seen.entry(kind).or_default();
        let index = seen
            .iter()
            .position(|known| known == id)
            .unwrap_or_else(|| {
                seen.push(id.to_owned());
                seen.len() - 1
            });
        format!("<{kind} {}>", index + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_what_tells_two_kubelets_apart() {
        let seen = json!({
            "a": {"containerID": "containerd://x", "startedAt": "1970-01-01T00:00:00Z", "podIP": "10.0.0.1"},
            "b": {"containerID": "containerd://y", "startedAt": "2026-01-02T03:04:05Z", "podIP": "10.1.0.7"},
            "c": {"containerID": "containerd://x", "message": "back-off 20s in ns on n-0", "imageID": ""},
        });
        let normal = json!({
            "a": {"containerID": "<container 1>", "startedAt": "1970-01-01T00:00:00Z", "podIP": "<host ip>"},
            "b": {"containerID": "<container 2>", "startedAt": "<time>", "podIP": "<pod ip>"},
            "c": {"containerID": "<container 1>", "message": "back-off 20s in <namespace> on <node>", "imageID": ""},
        });
        let place = Place {
            node: "n-0".to_owned(),
            kubelet_root: "/nodes/n-0".into(),
            ..Place::default()
        };
        assert_eq!(
            Normalizer::new(&place, "ns", "10.0.0.1").field("", &seen),
            normal
        );
    }
}
