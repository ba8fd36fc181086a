//! Holds the manual to the code.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{EVERY_FIELD, fleet};
use crate::limits::*;
use crate::{Behavior, FaultKind, Tree};

const FLEET_PAGE: &str = include_str!("../../../docs/fleet.md");
const BEHAVIORS_PAGE: &str = include_str!("../../../docs/behaviors.md");
const HARDWARE_PAGE: &str = include_str!("../../../docs/hardware.md");
const FAULTS_PAGE: &str = include_str!("../../../docs/faults.md");
const SCENARIOS_PAGE: &str = include_str!("../../../docs/scenarios.md");

/// The maps whose keys users choose.
const FREE_MAPS: [&str; 11] = [
    "counters",
    "sharedCounters",
    "reserved",
    "labels",
    "annotations",
    "featureGates",
    "quirks",
    "env",
    "attributes",
    "usage",
    "containers",
];

/// Every field in `value`, however deep, with what it holds.
fn fields(value: &Value) -> Vec<(&str, &Value)> {
    match value {
        Value::Array(items) => items.iter().flat_map(fields).collect(),
        Value::Object(map) => {
            let fixed = map
                .iter()
                .filter(|(key, _)| !FREE_MAPS.contains(&key.as_str()));
            let own = map.iter().map(|(key, value)| (key.as_str(), value));
            own.chain(fixed.flat_map(|(_, value)| fields(value)))
                .collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn every_field_is_in_the_manual() {
    let printed = json!(fleet(EVERY_FIELD).unwrap());
    for (name, _) in fields(&printed)
        .into_iter()
        .filter(|(name, _)| !name.contains('/'))
    {
        let name = format!("`{name}`");
        assert!(
            [FLEET_PAGE, BEHAVIORS_PAGE, HARDWARE_PAGE]
                .iter()
                .any(|page| page.contains(&name)),
            "{name}"
        );
    }
}

#[test]
fn the_manual_has_the_real_defaults() {
    let printed =
        json!(fleet("pools: [{name: node, devicePlugins: [{}], draDrivers: [{}]}]").unwrap());
    for (name, value) in fields(&printed) {
        let default = match value {
            Value::String(text) if text != "node" => text.clone(),
            Value::Number(number) => number.as_f64().unwrap().to_string(),
            Value::Bool(on) => on.to_string(),
            _ => continue,
        };
        let row = format!("| `{name}` | `{default}` |");
        assert!(FLEET_PAGE.contains(&row), "{row}");
    }
}

#[test]
fn the_manuals_examples_are_valid() {
    for page in [FLEET_PAGE, BEHAVIORS_PAGE, HARDWARE_PAGE] {
        let examples: Vec<_> = page
            .split("```")
            .filter_map(|block| block.strip_prefix("yaml\n"))
            .collect();
        assert!(!examples.is_empty());
        for example in examples {
            let value = Tree::parse(example.as_bytes())
                .unwrap()
                .decode(|field| field.json())
                .unwrap();
            let problems = match value["metadata"]["annotations"]["fauxlet.dev/behavior"].as_str() {
                Some(annotation) => Behavior::parse(annotation).err(),
                None => fleet(example).err(),
            };
            assert_eq!(problems, None, "{example}");
        }
    }
}

#[test]
fn the_manual_has_every_fault_with_its_fields() {
    let table = FAULTS_PAGE
        .split_once("| Kind | Does | Fields |\n")
        .unwrap()
        .1;
    let rows: Vec<_> = table
        .lines()
        .skip(1)
        .take_while(|row| !row.is_empty())
        .collect();
    assert_eq!(rows.len(), FaultKind::all().len());
    for (row, kind) in rows.into_iter().zip(FaultKind::all()) {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        let fields = kind.own_fields.iter().map(|field| match field.required {
            true => format!("**`{}`**", field.name),
            false => format!("`{}`", field.name),
        });
        assert_eq!(cells[1], format!("`{}`", kind.name));
        let listed = cells[3].split(", ").filter(|it| !it.is_empty());
        assert_eq!(
            BTreeSet::from_iter(listed.map(str::to_owned)),
            fields.collect()
        );
        for field in kind.fields() {
            let words = Vec::from_iter(
                crate::schema::words(field.schema)
                    .into_iter()
                    .filter(|_| field.name != "code"),
            );
            for word in words.iter().chain([&field.name]) {
                assert!(FAULTS_PAGE.contains(&format!("`{word}`")), "{word}");
            }
        }
    }
}

/// As 250,000.
fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

#[test]
fn the_manual_has_the_real_limits() {
    let limits = [
        ("A document", MAX_DOCUMENT_BYTES >> 20),
        ("The input of", MAX_DUMP_BYTES >> 20),
        ("Lists and maps", MAX_DEPTH),
        ("Keys and values", MAX_VALUES),
        ("Keys and values", MAX_EXPANDED_BYTES >> 20),
        ("Terms of a selector", MAX_SELECTOR_TERMS),
        ("Pools", MAX_POOLS),
        ("Pools", MAX_BEHAVIORS),
        ("Nodes in a fleet", MAX_NODES as usize),
        ("Device plugins in a pool", MAX_PLUGINS),
        ("Devices of one plugin", MAX_DEVICES as usize),
        ("Devices in a fleet", MAX_FLEET_DEVICES as usize),
        ("A message", MAX_TEXT_BYTES),
        ("Errors reported", MAX_PROBLEMS),
        ("Steps", MAX_STEPS),
        ("Cases", MAX_CASES),
        ("The steps of all", MAX_CASE_STEPS),
        ("Entries of `env`", MAX_VARS),
        ("The fleet, the steps", MAX_SCENARIO_BYTES >> 20),
    ];
    let pages = [FLEET_PAGE, SCENARIOS_PAGE].map(|page| page.split_once("## Limits").unwrap().1);
    for (what, limit) in limits {
        let mut rows = pages.iter().flat_map(|page| page.lines());
        let row = rows
            .find(|row| row.starts_with(&format!("| {what}")))
            .expect(what);
        let mut words = row.split(' ').map(|word| word.trim_end_matches(','));
        assert!(words.any(|word| word == grouped(limit as u64)), "{row}");
    }
}
