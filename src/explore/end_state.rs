//! Compares the objects that a program has written to with how clean runs leave them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use fauxlet_history::{Json, Object, State};
use regex::Regex;
use serde_json::{Value, json};

use crate::scenario::Sent;

/// What any write or any move of a pod changes, wherever it stands in an object.
const BOOKKEEPING: [&str; 8] = [
    "managedFields",
    "resourceVersion",
    "generation",
    "observedGeneration",
    "message",
    "nodeName",
    "revision",
    "deployment.kubernetes.io/revision",
];
/// How long a program has to put a difference right.
const PATIENCE: &str = "30s";

/// A UID, a time, an address, or a name that ends as `generateName` ends one.
static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"[0-9a-f]{8}-[0-9a-f]{4}-|\d{4}-\d\d-\d\dT\d\d|\d+\.\d+\.\d+\.\d+|-[bcdfghjklmnpqrstvwxz24-9]{5}$";
    Regex::new(pattern).expect("a valid pattern")
});

pub fn is_volatile(text: &str) -> bool {
    VOLATILE.is_match(text)
}

/// As `get` takes a kind of the history.
pub fn kind_for_checks(kind: &str) -> String {
    kind.to_lowercase()
}

/// A kind and a namespace.
type Collection = (String, String);
/// The values at each JSONPath, sorted.
type Fields = BTreeMap<String, Vec<String>>;

#[derive(Default)]
pub struct EndState {
    objects: BTreeMap<Collection, BTreeMap<String, Fields>>,
    /// The names of those that a program has written to. One that it has made may have gone.
    written: BTreeMap<Collection, BTreeSet<String>>,
}

pub struct Difference {
    /// The same for differences that are alike.
    pub key: String,
    pub message: String,
    /// A `wait` that passes in a clean run, and fails by this.
    pub check: Value,
}

impl EndState {
    pub fn of(state: &State, requests: &[Sent]) -> Self {
        let writes = requests
            .iter()
            .filter(|it| !it.is_component && it.request.verb.is_some());
        let (mut end, mut managers) = (Self::default(), BTreeSet::new());
        for Sent { kind, request, .. } in writes.filter(|it| !it.kind.is_empty()) {
            let names = end.written.entry((kind.clone(), request.namespace.clone()));
            names
                .or_default()
                .extend(Some(request.name.clone()).filter(|it| !it.is_empty()));
            managers.insert(&*request.manager);
        }
        let nodes = BTreeSet::from_iter(state.nodes.all.keys().map(String::as_str));
        // Faults leave failed pods behind, which nobody has to remove.
        let is_live = |it: &&Object| it.kind != "Pod" || it.phase() != "Failed";
        for object in state.everything().filter(is_live) {
            let collection = (object.kind.clone(), object.namespace().to_owned());
            // One that is nothing but a name has no manager.
            let entries = object.list("metadata.managedFields");
            if let Some(names) = end.written.get_mut(&collection)
                && (entries.is_empty()
                    || entries
                        .iter()
                        .any(|it| managers.contains(it.text("manager"))))
            {
                names.insert(object.name().to_owned());
            }
            let mut fields = Fields::new();
            // The status of one of Kubernetes' own kinds tells of the faults, and not of the program.
            let parts = object.json().as_object().into_iter().flatten();
            for (key, part) in parts.filter(|it| it.0 != "status" || object.kind.contains('.')) {
                flatten(part, step("", key), &nodes, &mut fields);
            }
            fields.retain(|path, _| ![".kind", ".apiVersion"].contains(&&**path));
            fields.values_mut().for_each(|it| it.sort());
            end.objects
                .entry(collection)
                .or_default()
                .insert(object.name().to_owned(), fields);
        }
        end
    }

    fn names(&self, collection: &Collection) -> BTreeSet<&String> {
        self.objects
            .get(collection)
            .into_iter()
            .flat_map(BTreeMap::keys)
            .collect()
    }

    fn fields(&self, collection: &Collection, name: &str) -> Option<&Fields> {
        self.objects.get(collection)?.get(name)
    }

    /// All in which this differs from all `clean` runs, where those agree. Objects go before their fields.
    pub fn differences(&self, clean: &[Self]) -> Vec<Difference> {
        let mut written = BTreeMap::<_, BTreeSet<_>>::new();
        for (collection, names) in clean.iter().chain([self]).flat_map(|it| &it.written) {
            written.entry(collection).or_default().extend(names);
        }
        let presence = written
            .iter()
            .flat_map(|(all, names)| self.presence(clean, all, names));
        let objects = written
            .iter()
            .flat_map(|(all, names)| names.iter().map(move |it| (all, it)));
        let fields = objects.filter_map(|(all, name)| self.unlike_fields(clean, all, name));
        presence.chain(fields.flatten()).collect()
    }

    fn presence(
        &self,
        clean: &[Self],
        all: &Collection,
        written: &BTreeSet<&String>,
    ) -> Vec<Difference> {
        let (kind, own) = (&all.0, self.names(all));
        let Some(usual) = agreed(clean.iter().map(|it| it.names(all))) else {
            // Names that are drawn anew in each run can only be counted.
            let count = agreed(clean.iter().map(|it| it.names(all).len()));
            return Vec::from_iter(count.filter(|it| *it != own.len()).map(|count| Difference {
                key: format!("{kind} count"),
                message: format!(
                    "there are {} of the kind {kind}, and clean runs end with {count}",
                    own.len()
                ),
                check: check(all, None, json!({"count": count})),
            }));
        };
        let unlike = own
            .symmetric_difference(&usual)
            .filter(|it| written.contains(*it));
        Vec::from_iter(unlike.map(|name| {
            let exists = usual.contains(name);
            let word = if exists { "missing" } else { "left over" };
            Difference {
                key: format!("{kind} {word}"),
                message: format!("{kind} {name} is {word}, unlike in clean runs"),
                check: match is_volatile(name) {
                    true => check(all, None, json!({"count": usual.len()})),
                    false => check(all, Some(name), json!({"exists": exists})),
                },
            }
        }))
    }

    fn unlike_fields(
        &self,
        clean: &[Self],
        all: &Collection,
        name: &str,
    ) -> Option<Vec<Difference>> {
        let own = self.fields(all, name)?;
        let runs = Option::<Vec<_>>::from_iter(clean.iter().map(|it| it.fields(all, name)))?;
        let paths = BTreeSet::from_iter(runs.iter().flat_map(|it| it.keys()));
        // A map whose keys differ between clean runs may have any.
        let erratic = paths
            .iter()
            .filter(|path| runs.iter().any(|it| !it.contains_key(**path)));
        let erratic = Vec::from_iter(erratic.filter_map(|it| Some(it.rsplit_once(['.', '['])?.0)));
        let every_path = BTreeSet::from_iter(paths.iter().copied().chain(own.keys()));
        let unlike = every_path.into_iter().filter_map(|path| {
            let at = |it: &Fields| it.get(path).cloned().unwrap_or_default();
            let (usual, seen) = (agreed(runs.iter().map(|it| at(it)))?, at(own));
            let is_masked = usual.iter().chain(&seen).any(String::is_empty)
                || usual.is_empty() && erratic.iter().any(|it| path.starts_with(it));
            let count =
                |values: &[String], value: &String| values.iter().filter(|it| *it == value).count();
            let mut values = usual.iter().chain(&seen).filter(|_| !is_masked);
            let value = values.find(|it| count(&usual, it) != count(&seen, it))?;
            let equals = serde_json::from_str::<Value>(&value.replace("${", "$${")).ok()?;
            let [seen_text, usual_text] = [&seen, &usual].map(|it| {
                if it.is_empty() {
                    "nothing".to_owned()
                } else {
                    it.join(", ")
                }
            });
            Some(Difference {
                key: format!("{} {path}", all.0),
                message: format!(
                    "{} {name} has {seen_text} at {path}, and clean runs end with {usual_text}",
                    all.0
                ),
                check: check(
                    all,
                    Some(name),
                    json!({"path": path, "equals": equals, "count": count(&usual, value)}),
                ),
            })
        });
        Some(unlike.collect())
    }
}

fn agreed<T: PartialEq>(mut runs: impl Iterator<Item = T>) -> Option<T> {
    runs.next().filter(|first| runs.all(|it| it == *first))
}

fn check((kind, namespace): &Collection, name: Option<&str>, mut wait: Value) -> Value {
    let get = [Some(&*kind_for_checks(kind)), name]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("/");
    wait["get"] = json!(get);
    wait["namespace"] = json!(Some(namespace).filter(|it| !["", "default"].contains(&it.as_str())));
    wait["fields"] = json!((kind == "Pod" && name.is_none()).then_some("status.phase!=Failed"));
    wait["neverSeen"] = json!(true);
    wait["within"] = json!(PATIENCE);
    json!({"name": "it ends as clean runs do", "wait": wait})
}

fn step(path: &str, key: &str) -> String {
    match key
        .bytes()
        .all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it))
    {
        true => format!("{path}.{key}"),
        false => format!("{path}['{key}']"),
    }
}

/// Each value is kept as JSON, or as empty text if it tells of a time, a place or a drawn name.
fn flatten(value: &Value, path: String, nodes: &BTreeSet<&str>, fields: &mut Fields) {
    match value {
        Value::Null => {}
        Value::Object(map) => {
            for (key, part) in map.iter().filter(|it| !BOOKKEEPING.contains(&&**it.0)) {
                flatten(part, step(&path, key), nodes, fields);
            }
        }
        Value::Array(items) => {
            for item in items {
                let path = match item["type"]
                    .as_str()
                    .filter(|_| path.ends_with(".conditions"))
                {
                    Some(kind) => format!("{path}[?(@.type=={})]", json!(kind)),
                    None => format!("{path}[*]"),
                };
                flatten(item, path, nodes, fields);
            }
        }
        scalar => {
            let names_node = |text: &str| {
                text.split([' ', ',', '/', '"'])
                    .any(|it| nodes.contains(it))
            };
            let is_masked = scalar
                .as_str()
                .is_some_and(|it| is_volatile(it) || names_node(it));
            fields.entry(path).or_default().push(if is_masked {
                String::new()
            } else {
                scalar.to_string()
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A run in which a program has written these ConfigMaps.
    fn run(maps: Value) -> EndState {
        let (mut end, all) = (EndState::default(), ("ConfigMap".to_owned(), String::new()));
        for (name, data) in maps.as_object().unwrap() {
            let objects = end.objects.entry(all.clone()).or_default();
            let fields = objects.entry(name.clone()).or_default();
            flatten(data, ".data".into(), &["node-0", "node-1"].into(), fields);
            (end.written.entry(all.clone()).or_default()).insert(name.clone());
        }
        end
    }

    fn keys(own: Value, clean: [Value; 2]) -> Vec<String> {
        let differences = run(own).differences(&clean.map(run));
        differences.into_iter().map(|it| it.key).collect()
    }

    #[test]
    fn every_difference_is_told_and_objects_go_first() {
        let usual = || json!({"a": {"count": 0, "leader": "x"}, "b": {}});
        let own = json!({"a": {"count": 1, "leader": "y"}});
        let wanted = [
            "ConfigMap missing",
            "ConfigMap .data.count",
            "ConfigMap .data.leader",
        ];
        assert_eq!(keys(own, [usual(), usual()]), wanted);
    }

    #[test]
    fn what_differs_between_clean_runs_or_tells_of_a_time_or_a_node_is_masked() {
        let with = |salt, on, at| json!({"a": {"salt": salt, "on": on, "at": at}});
        let clean = [1, 2].map(|salt| with(salt, "node-0", "2027-01-01T00:00:00Z"));
        assert_eq!(
            keys(with(3, "node-1", "2027-01-02T00:00:00Z"), clean),
            [""; 0]
        );
    }

    #[test]
    fn drawn_names_are_counted() {
        let clean = || [json!({"a-bcdfg": {}}), json!({"a-hjklm": {}})];
        assert_eq!(keys(json!({"a-npqrs": {}}), clean()), [""; 0]);
        let two = json!({"a-npqrs": {}, "a-tvwxz": {}});
        assert_eq!(keys(two, clean()), ["ConfigMap count"]);
    }
}
