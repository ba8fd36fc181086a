//! The `invariants` of a scenario.

use std::time::Duration;

use fauxlet_formats::schema::{Later, schema_of};
use fauxlet_formats::{Content, DurationText, Field, quoted, shapes, suggestion};
use fauxlet_history::RULES;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::check::a_minute;

/// What `failsAt` names for a finding of any rule.
pub const ANY_INVARIANT: &str = "invariants";

/// The rules whose findings fail a case.
#[derive(Debug)]
pub struct Invariants {
    pub rules: Vec<&'static str>,
    /// Whether the file names each of them, so that each must be judged.
    pub are_named: bool,
    /// The longest wait after the last step.
    pub settle: Duration,
    pub line: u32,
}

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code, reason = "the names are read with their places")]
struct Choice {
    /// These rules, in place of all.
    only: Option<Later<Names>>,
    /// All rules but these.
    except: Option<Later<Names>>,
    /// How long the cluster has after the last step to come to rest.
    #[serde(default = "a_minute", with = "DurationText")]
    settle: Duration,
}

shapes! {
    pub struct WrittenInvariants: json!({"anyOf": [{"const": "all"}, schema_of::<Names>(), schema_of::<Choice>()]});
    struct Names: json!({"type": "array", "items": {"enum": all()}});
}

fn all() -> Vec<&'static str> {
    RULES.iter().map(|it| it.name).collect()
}

fn names(list: &Field) -> Option<Vec<&'static str>> {
    let name = |item: &Field| {
        let text = item.text()?;
        let known = all().into_iter().find(|it| *it == text);
        known.or_else(|| {
            item.fail(format!(
                "no invariant has the name {}; {}",
                quoted(text),
                suggestion(text, &all())
            ))
        })
    };
    Vec::from_iter(list.items()?.iter().map(name))
        .into_iter()
        .collect()
}

impl Invariants {
    pub(super) fn decode(field: &Field) -> Option<Self> {
        let (mut only, mut except, mut settle) = (None, Vec::new(), a_minute());
        match &field.tree().content {
            Content::Scalar(word) if word.text == "all" => {}
            Content::List(_) => only = Some(names(field)?),
            Content::Map(_) => {
                let object = field.object::<Choice>()?;
                settle = object.decode::<Choice>()?.settle;
                (only, except) = (
                    object.with("only", names),
                    object.with("except", names).unwrap_or_default(),
                );
            }
            _ => return field.expected("`all`, a list of names, or {except: [NAME]}"),
        }
        let are_named = only.is_some();
        let mut rules = only.unwrap_or_else(all);
        rules.retain(|it| !except.contains(it));
        match rules.is_empty() {
            true => field.fail("leaves no invariant; leave the field out"),
            false => Some(Self {
                rules,
                are_named,
                settle,
                line: field.tree().place.line,
            }),
        }
    }
}
