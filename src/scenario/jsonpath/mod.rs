//! kubectl's dialect of JSONPath, less its templates.

mod parse;

use std::cmp::Ordering;
use std::fmt;

use serde_json::Value;

/// One expression, as `.status.conditions[?(@.type=="Ready")].status`.
#[derive(Clone, Debug, PartialEq)]
pub struct JsonPath {
    text: String,
    segments: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Segment {
    /// `.a`, `['a']` or `['a','b']`.
    Fields(Vec<String>),
    /// `[0]` or `[0,-1]`.
    Indexes(Vec<i64>),
    /// `[1:3]`.
    Slice(Option<i64>, Option<i64>),
    /// `.*` or `[*]`.
    Wildcard,
    /// `..`: a value and everything below it.
    Descend,
    /// `[?(@.a)]` or `[?(@.a == 1)]`.
    Filter(Vec<Segment>, Option<(Operator, Value)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl JsonPath {
    /// The values at this path, in document order. A null counts as absent.
    pub fn select<'v>(&self, root: &'v Value) -> Vec<&'v Value> {
        select(&self.segments, root)
    }

    /// Drops the `.items[*]` with which kubectl reaches the objects of a list.
    pub fn for_each_item(mut self) -> Self {
        let items = [Segment::Fields(vec!["items".to_owned()]), Segment::Wildcard];
        if self.segments.starts_with(&items) {
            self.segments.drain(..items.len());
        }
        self
    }

    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }
}

impl fmt::Display for JsonPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

fn select<'v>(segments: &[Segment], root: &'v Value) -> Vec<&'v Value> {
    let mut values = vec![root];
    for segment in segments {
        values = values.into_iter().flat_map(|v| segment.step(v)).collect();
    }
    values.retain(|value| !value.is_null());
    values
}

impl Segment {
    fn step<'v>(&self, value: &'v Value) -> Vec<&'v Value> {
        let items = value.as_array().map_or(&[][..], Vec::as_slice);
        match self {
            Self::Fields(names) => names.iter().filter_map(|name| value.get(name)).collect(),
            Self::Indexes(indexes) => indexes
                .iter()
                .filter_map(|&index| items.get(position(index, items.len())?))
                .collect(),
            Self::Slice(start, end) => {
                let bound = |index| position(index, items.len()).unwrap_or(0);
                let before_end = items.iter().take(end.map_or(items.len(), bound));
                before_end.skip(start.map_or(0, bound)).collect()
            }
            Self::Wildcard => children(value),
            Self::Descend => {
                let below = children(value).into_iter().flat_map(|v| self.step(v));
                std::iter::once(value).chain(below).collect()
            }
            Self::Filter(path, test) => {
                let passes = |found: &Value| {
                    test.as_ref()
                        .is_none_or(|(operator, wanted)| operator.holds(found, wanted))
                };
                let keeps = |item: &&Value| select(path, item).into_iter().any(passes);
                items.iter().filter(keeps).collect()
            }
        }
    }
}

/// A negative index counts from the end.
fn position(index: i64, len: usize) -> Option<usize> {
    let distance = usize::try_from(index.unsigned_abs()).ok()?;
    if index < 0 {
        len.checked_sub(distance)
    } else {
        Some(distance)
    }
}

fn children(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().collect(),
        Value::Object(fields) => fields.values().collect(),
        _ => Vec::new(),
    }
}

impl Operator {
    fn holds(self, left: &Value, right: &Value) -> bool {
        let order = match (left, right) {
            (Value::Number(a), Value::Number(b)) => a.as_f64().partial_cmp(&b.as_f64()),
            (Value::String(a), Value::String(b)) => Some(a.cmp(b)),
            (Value::Bool(a), Value::Bool(b)) => Some(a.cmp(b)),
            _ => None,
        };
        order.is_some_and(match self {
            Self::Equal => Ordering::is_eq,
            Self::NotEqual => Ordering::is_ne,
            Self::Less => Ordering::is_lt,
            Self::LessOrEqual => Ordering::is_le,
            Self::Greater => Ordering::is_gt,
            Self::GreaterOrEqual => Ordering::is_ge,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn pod() -> Value {
        json!({
            "metadata": {"name": "a", "deletionTimestamp": null, "labels": {"fauxlet.dev/pool": "gpu", "zoné": "b"}},
            "status": {
                "conditions": [{"type": "Ready", "status": "True"}, {"type": "Odd)]", "status": "False", "reason": "r"}],
                "containerStatuses": [
                    {"name": "x", "restartCount": 0, "ready": true},
                    {"name": "y", "restartCount": 2, "ready": false, "state": {"waiting": {"reason": "w"}}},
                    {"name": "z", "restartCount": 10, "ready": true},
                ],
            },
        })
    }

    #[test]
    fn selects_what_kubectl_does() {
        let cases = [
            (".metadata.name", json!(["a"])),
            ("{.metadata.name}", json!(["a"])),
            ("{ $.metadata.name }", json!(["a"])),
            ("metadata.name", json!(["a"])),
            (".metadata['name']", json!(["a"])),
            (r".metadata.labels.fauxlet\.dev/pool", json!(["gpu"])),
            (r".metadata.labels['fauxlet\.dev/pool']", json!(["gpu"])),
            (r#".metadata.labels["fauxlet.dev/pool"]"#, json!(["gpu"])),
            (".metadata.labels.zoné", json!(["b"])),
            (".metadata.labels.*", json!(["gpu", "b"])),
            (".metadata.deletionTimestamp", json!([])),
            (".metadata.name.deeper[0]", json!([])),
            (".status..reason", json!(["r", "w"])),
            (
                r#".status.conditions[?(@.type=="Ready")].status"#,
                json!(["True"]),
            ),
            (
                ".status.conditions[?( @.type == 'Odd)]' )].status",
                json!(["False"]),
            ),
            (".status.conditions[?(@.reason)].status", json!(["False"])),
            (
                ".status.conditions[0]['type','status']",
                json!(["Ready", "True"]),
            ),
        ];
        for (path, want) in cases {
            let path: JsonPath = path.parse().unwrap();
            assert_eq!(json!(path.select(&pod())), want, "{path}");
        }
    }

    #[test]
    fn picks_from_lists() {
        let cases = [
            ("*", "xyz"),
            ("1", "y"),
            ("-1", "z"),
            ("3", ""),
            ("-4", ""),
            ("0,2", "xz"),
            ("1:", "yz"),
            (":-1", "xy"),
            ("2:1", ""),
            ("-9:9", "xyz"),
            ("?(@.restartCount>1)", "yz"),
            ("?(@.restartCount<=2)", "xy"),
            ("?(@.ready==false)", "y"),
            ("?(@.name!='y')", "xz"),
            ("?(@.state.waiting.reason=='w')", "y"),
        ];
        for (inside, want) in cases {
            let path = format!(".status.containerStatuses[{inside}].name");
            let (path, pod) = (path.parse::<JsonPath>().unwrap(), pod());
            let names: String = path
                .select(&pod)
                .iter()
                .filter_map(|v| v.as_str())
                .collect();
            assert_eq!(names, want, "{path}");
        }
    }

    #[test]
    fn refuses_what_it_does_not_support() {
        let cases = [
            ("", "is empty"),
            ("{range .items[*]}{.a}{end}", "one expression"),
            ("{.a}{.b}", "one expression"),
            ("{.a", "one expression"),
            (".a.", "expected a field's name"),
            (".a b", "character 3"),
            (".a[", "expected an index"),
            (".a[0", "expected `]`"),
            (".a[0:4:2]", "expected `]`"),
            (".a['b]", "closing quote"),
            (".a[?(@.b=c)]", "expected `==`"),
            (".a[?(@.b==c)]", "in quotes"),
            (".a[?(@.b==1 && @.c==2)]", "one comparison"),
            (".a[?(@.b[?(@.c)])]", "inside a filter"),
            ("..a..b", "only once"),
        ];
        for (path, want) in cases {
            let error = path.parse::<JsonPath>().unwrap_err().to_string();
            assert!(error.contains(want), "{path}: {error}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn any_text_is_refused_or_reads_back(text in r#"(\.status|[-.\[\]{}()?@*:,'"\\=<é$ 019]){0,12}"#) {
            if let Ok(path) = text.parse::<JsonPath>() {
                let again: JsonPath = path.to_string().parse().unwrap();
                let pod = pod();
                prop_assert_eq!(path.select(&pod), again.select(&pod));
            }
        }
    }
}
