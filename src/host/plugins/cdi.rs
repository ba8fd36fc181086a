//! Resolves CDI device names against spec files, as a container runtime does
//! (container-device-interface, `pkg/cdi/cache.go` and `spec.go`).

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use fauxlet_model::CdiEdits;
use serde::Deserialize;
use serde_json::Value;

const MAX_SPEC_BYTES: u64 = 4 << 20;

/// A runtime reads specs strictly, so a field that it does not know makes the file invalid.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Spec {
    cdi_version: String,
    kind: String,
    devices: Vec<Device>,
    #[serde(default)]
    container_edits: Edits,
    #[serde(default, rename = "annotations")]
    _annotations: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Device {
    name: String,
    #[serde(default)]
    container_edits: Edits,
    #[serde(default, rename = "annotations")]
    _annotations: Value,
}

type Edits = BTreeMap<String, Value>;

/// The outcome of a look-up.
#[derive(Debug, Default, PartialEq)]
pub struct Resolution {
    pub unresolved: Vec<String>,
    /// What the devices that were found do to a container.
    pub edits: CdiEdits,
    /// What is wrong in the folder, which may be why.
    pub problems: Vec<String>,
}

/// Looks `names` up in the specs in `folder`. This blocks.
pub fn resolve(folder: &Path, names: Vec<String>) -> Resolution {
    let mut definitions: BTreeMap<String, usize> = names.iter().map(|n| (n.clone(), 0)).collect();
    let (mut problems, mut edits) = (Vec::new(), Vec::new());
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        let extension = path.extension().unwrap_or_default();
        if extension != "json" && extension != "yaml" {
            continue;
        }
        match read(&path) {
            Ok((spec, defined)) => {
                if names.iter().any(|name| defined.contains(name)) {
                    edits.extend(spec.edits_for(&names));
                }
                for name in defined {
                    definitions.entry(name).and_modify(|count| *count += 1);
                }
            }
            Err(cause) => problems.push(format!("{} is invalid: {cause}", path.display())),
        }
    }
    let twice = definitions.iter().filter(|(_, count)| **count > 1);
    problems.extend(twice.map(|(name, count)| format!("{count} specs define {name}")));
    let unresolved = names
        .into_iter()
        .filter(|name| definitions.get(name) != Some(&1))
        .collect();
    Resolution {
        unresolved,
        edits,
        problems,
    }
}

/// A spec, and the qualified names that it defines.
fn read(path: &Path) -> Result<(Spec, BTreeSet<String>), String> {
    let metadata = fs::metadata(path).map_err(|error| error.to_string())?;
    if !metadata.is_file() || metadata.len() > MAX_SPEC_BYTES {
        return Err("it is not a plain file of at most 4 MiB".into());
    }
    let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
    // Either extension may hold either format. JSON is far quicker to read.
    let spec: Spec = serde_json::from_str(&text)
        .or_else(|_| serde_saphyr::from_str(&text))
        .map_err(|error| error.to_string().lines().next().unwrap_or("").to_owned())?;
    spec.names().map(|names| (spec, names))
}

/// One line for each edit: a variable as `env A=1`, anything else as its field and its JSON.
fn in_words(edits: &Edits) -> impl Iterator<Item = String> {
    edits.iter().flat_map(|(field, value)| {
        let one = std::slice::from_ref(value);
        let items = value.as_array().map_or(one, Vec::as_slice).iter();
        items
            .filter(|item| !item.is_null())
            .map(move |item| match item {
                Value::String(text) => format!("{field} {text}"),
                other => format!("{field} {other}"),
            })
    })
}

impl Spec {
    /// The spec's own edits apply once, with the first of its devices.
    fn edits_for(&self, names: &[String]) -> CdiEdits {
        let mut common = Some(&self.container_edits);
        let edits = names.iter().filter_map(|name| {
            let own = name.strip_prefix(&self.kind)?.strip_prefix('=')?;
            let device = self.devices.iter().find(|device| device.name == own)?;
            let all = common.take().into_iter().chain([&device.container_edits]);
            Some((name.clone(), all.flat_map(in_words).collect()))
        });
        edits.collect()
    }

    fn names(&self) -> Result<BTreeSet<String>, String> {
        const VERSIONS: [&str; 8] = [
            "0.3.0", "0.4.0", "0.5.0", "0.6.0", "0.7.0", "0.8.0", "1.0.0", "1.1.0",
        ];
        if !VERSIONS.contains(&self.cdi_version.trim_start_matches('v')) {
            return Err(format!("invalid version {:?}", self.cdi_version));
        }
        let is_part = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphabetic()) && is_name(part, "_-.")
        };
        let parts = self.kind.split_once('/');
        if !parts.is_some_and(|(vendor, class)| is_part(vendor) && is_part(class)) {
            return Err(format!("kind {:?} is not vendor/class", self.kind));
        }
        check_edits(&self.container_edits)?;
        let mut names = BTreeSet::new();
        for device in &self.devices {
            device.check()?;
            if !names.insert(format!("{}={}", self.kind, device.name)) {
                return Err(format!("multiple device {:?}", device.name));
            }
        }
        Ok(names)
    }
}

impl Device {
    fn check(&self) -> Result<(), String> {
        if !is_name(&self.name, "_-.:") {
            return Err(format!("invalid device name {:?}", self.name));
        }
        let is_empty = |edit: &Value| edit.is_null() || edit.as_array().is_some_and(Vec::is_empty);
        if self.container_edits.values().all(is_empty) {
            return Err(format!("device {:?} has empty edits", self.name));
        }
        check_edits(&self.container_edits)
    }
}

fn check_edits(edits: &Edits) -> Result<(), String> {
    const FIELDS: [&str; 7] = [
        "env",
        "deviceNodes",
        "netDevices",
        "hooks",
        "mounts",
        "intelRdt",
        "additionalGids",
    ];
    if let Some(unknown) = edits.keys().find(|key| !FIELDS.contains(&key.as_str())) {
        return Err(format!("unknown field {unknown:?} in containerEdits"));
    }
    let is_variable = |entry: &Value| entry.as_str().and_then(|text| text.find('=')) > Some(0);
    let env = edits.get("env").and_then(Value::as_array);
    match env.into_iter().flatten().find(|entry| !is_variable(entry)) {
        Some(entry) => Err(format!("invalid environment variable {entry}")),
        None => Ok(()),
    }
}

fn is_name(text: &str, punctuation: &str) -> bool {
    let plain = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(plain)
        && text.ends_with(plain)
        && text.chars().all(|c| plain(c) || punctuation.contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPEC: &str = "cdiVersion: 0.6.0\nkind: example.com/gpu\n\
        devices:\n- name: a\n  containerEdits: {env: [A=1]}\n";

    fn resolve_a(files: &[(&str, &str)]) -> Resolution {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        resolve(folder.path(), vec!["example.com/gpu=a".into()])
    }

    #[test]
    fn a_name_needs_exactly_one_spec() {
        let json = r#"{"cdiVersion": "0.5.0", "kind": "example.com/gpu",
            "devices": [{"name": "a", "containerEdits": {"deviceNodes": [{"path": "/dev/a"}]}}]}"#;
        let found = |edits: &[&str]| Resolution {
            edits: vec![(
                "example.com/gpu=a".into(),
                edits.iter().map(|&it| it.into()).collect(),
            )],
            ..Resolution::default()
        };
        let with_common = format!("{SPEC}containerEdits: {{env: [B=2]}}");
        assert_eq!(
            resolve_a(&[("a.yaml", &with_common)]),
            found(&["env B=2", "env A=1"])
        );
        assert_eq!(
            resolve_a(&[("a.json", json)]),
            found(&[r#"deviceNodes {"path":"/dev/a"}"#])
        );
        assert_eq!(resolve_a(&[("a.yml", SPEC)]).unresolved.len(), 1);
        let twice = resolve_a(&[("a.yaml", SPEC), ("b.json", json)]);
        assert_eq!(twice.unresolved, ["example.com/gpu=a"]);
        assert_eq!(twice.problems, ["2 specs define example.com/gpu=a"]);
    }

    #[test]
    fn an_invalid_spec_defines_nothing_and_harms_no_other() {
        for (from, to, why) in [
            ("0.6.0", "9.9.9", "invalid version"),
            ("example.com/gpu", "gpu", "vendor/class"),
            ("[A=1]", "[]", "empty edits"),
            ("A=1", "A", "environment variable"),
            ("env", "envs", "unknown field"),
            ("devices", "devises", "unknown field"),
            ("name: a", "name: a/b", "device name"),
        ] {
            let broken = SPEC.replace(from, to);
            let alone = resolve_a(&[("a.yaml", &broken)]);
            assert_eq!(alone.unresolved.len(), 1, "{to}");
            assert!(alone.problems[0].contains(why), "{:?}", alone.problems);
            let beside = resolve_a(&[("a.yaml", &broken), ("b.yaml", SPEC)]);
            assert!(beside.unresolved.is_empty(), "{to}");
        }
    }
}
