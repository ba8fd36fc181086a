//! The fixed words of a check, such as phases and reasons, and the slips in them.
//!
//! A misspelt word is never seen, so it passes for an absence. A name is never judged: `web-a` and
//! `web-b` may both be meant.

mod kubernetes;

use std::collections::BTreeSet;

use serde_json::Value;

pub use self::kubernetes::of_kubernetes;
use super::expect::Test;
use super::file::{Check, Subject};
use super::jsonpath::Segment;

/// The fields that hold a fixed word, whatever the kind. A schema may add others.
const FIXED: [&str; 9] = [
    "type", "kind", "effect", "operator", "health", "result", "qosClass", "rpc", "power",
];
/// So do those whose name ends in one of these.
const FIXED_ENDS: [&str; 4] = ["phase", "reason", "status", "state"];
/// The maps in which users choose the keys, and so a `type` may be a name.
const FREE: [&str; 8] = [
    "labels",
    "annotations",
    "matchLabels",
    "selector",
    "nodeSelector",
    "data",
    "stringData",
    "managedFields",
];

/// Text that a check compares with a field.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub text: String,
    /// Leads to the field.
    pub path: Vec<Segment>,
    /// From a regular expression, so that it may be a part of the value.
    is_part: bool,
}

impl Word {
    /// Every text of a check that could be a fixed word.
    pub fn all_in(check: &Check) -> Vec<Self> {
        let mut words = Words::default();
        match &check.subject {
            Subject::Objects(target) => words.of_selector(target.fields.as_deref().unwrap_or("")),
            Subject::Events(events) => {
                let reason = events.reason.as_deref().unwrap_or("");
                words.add(reason, &[field("reason")], false)
            }
            _ => {}
        }
        if let Some(path) = check.path.as_ref().map(|path| path.segments()) {
            words.of_filters(path);
            for value in check.expectation.sequence.iter().flatten() {
                words.of_value(value, path);
            }
            for test in &check.expectation.tests {
                match test {
                    Test::Equals(value) | Test::NotEquals(value) => words.of_value(value, path),
                    Test::Matches(regex) | Test::NotMatches(regex) => {
                        words.of_pattern(regex.as_str(), path)
                    }
                    Test::OneOf(_) | Test::AtLeast(_) | Test::AtMost(_) => {}
                }
            }
        }
        // Whoever writes `[Failed, failed]` means both.
        let spellings: BTreeSet<_> = words.0.iter().map(|word| word.text.clone()).collect();
        let mut folded = BTreeSet::new();
        let all = spellings.iter().map(|text| text.to_lowercase());
        let twice: BTreeSet<_> = all.filter(|text| !folded.insert(text.clone())).collect();
        words
            .0
            .retain(|word| !twice.contains(&word.text.to_lowercase()));
        words.0
    }

    /// The names of its field: several in a path like `['phase','reason']`.
    pub fn fields(&self) -> &[String] {
        let mut names = self.path.iter().filter_map(|segment| match segment {
            Segment::Fields(names) => Some(names.as_slice()),
            _ => None,
        });
        names.next_back().unwrap_or_default()
    }

    pub fn fits(&self, known: &str) -> bool {
        known == self.text || self.is_part && known.contains(&self.text)
    }

    /// The `known` word that it differs from only by letter case or one letter, unless it fits one.
    pub fn slip_for<'k>(&self, known: &'k BTreeSet<String>) -> Option<&'k str> {
        if known.iter().any(|known| self.fits(known)) {
            return None;
        }
        let own = letters(&self.text);
        let distance = |known: &str| match letters(known) {
            known if known == own => Some(0),
            known if known.len().abs_diff(own.len()) <= 1 && known.len() >= 4 => {
                Some(strsim::osa_distance(&known, &own)).filter(|&distance| distance == 1)
            }
            known => (self.is_part && own.len() >= 4 && known.contains(&own)).then_some(2),
        };
        let near = known
            .iter()
            .filter_map(|known| Some((distance(known)?, known)));
        Some(near.min()?.1)
    }
}

fn letters(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_alphabetic(), "")
        .to_lowercase()
}

fn field(name: &str) -> Segment {
    Segment::Fields(vec![name.to_owned()])
}

fn is_truth(text: &str) -> bool {
    ["true", "false"]
        .iter()
        .any(|truth| text.eq_ignore_ascii_case(truth))
}

#[derive(Default)]
struct Words(Vec<Word>);

impl Words {
    fn add(&mut self, text: &str, path: &[Segment], is_part: bool) {
        let is_free = |segment: &Segment| matches!(segment, Segment::Fields(names) if names.iter().any(|name| FREE.contains(&name.as_str())));
        let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
            && text
                .chars()
                .all(|c| c.is_ascii_alphabetic() || "-_./".contains(c));
        let word = Word {
            text: text.to_owned(),
            path: path.to_vec(),
            is_part,
        };
        let is_text = |name: &String| name.to_lowercase().ends_with("name") || name == "message";
        if is_word && !path.iter().any(is_free) && !word.fields().iter().all(is_text) {
            self.0.push(word);
        }
    }

    fn of_selector(&mut self, fields: &str) {
        for (key, value) in fields.split(',').filter_map(|term| term.split_once('=')) {
            let names = key.trim_end_matches('!').trim().split('.');
            let path = Vec::from_iter(names.map(field));
            self.add(value.trim_start_matches('=').trim(), &path, false);
        }
    }

    fn of_filters(&mut self, path: &[Segment]) {
        for (index, segment) in path.iter().enumerate() {
            if let Segment::Filter(inner, Some((_, Value::String(text)))) = segment {
                self.add(text, &[&path[..=index], inner].concat(), false);
            }
        }
    }

    fn of_value(&mut self, value: &Value, path: &[Segment]) {
        match value {
            // An expectation takes these in any case.
            Value::String(text) if is_truth(text) => {}
            Value::String(text) => self.add(text, path, false),
            Value::Array(items) => items.iter().for_each(|item| self.of_value(item, path)),
            Value::Object(fields) => {
                for (name, value) in fields {
                    self.of_value(value, &[path, &[field(name)]].concat());
                }
            }
            _ => {}
        }
    }

    /// Only a choice of words, as `^(Evicted|Failed)$`, can be taken apart.
    fn of_pattern(&mut self, pattern: &str, path: &[Segment]) {
        for choice in pattern.split('|') {
            let text = choice.trim_matches(['^', '$', '(', ')']);
            if !pattern.contains('?') && text.chars().all(|c| c.is_ascii_alphabetic()) {
                self.add(text, path, true);
            }
        }
    }
}

/// Whether a field of this name holds a fixed word, in any kind.
pub fn is_fixed(name: &str) -> bool {
    let ends_in = |end: &&str| {
        let tail = name.get(name.len().saturating_sub(end.len())..);
        tail.is_some_and(|tail| tail.eq_ignore_ascii_case(end))
    };
    FIXED.contains(&name) || FIXED_ENDS.iter().any(ends_in)
}

/// Tells `found` of each fixed word in a value, after the name of its field.
pub fn shown_in(value: &Value, found: &mut impl FnMut(&str, &str)) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| shown_in(item, found)),
        Value::Object(fields) => {
            for (name, value) in fields
                .iter()
                .filter(|(name, _)| !FREE.contains(&name.as_str()))
            {
                match value.as_str() {
                    Some(text)
                        if is_fixed(name) && text.chars().all(|c| c.is_ascii_alphabetic()) =>
                    {
                        found(name, text)
                    }
                    _ => shown_in(value, found),
                }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fauxlet_formats::Tree;

    /// The words of Kubernetes that a check has slips of.
    fn slips(check: &str) -> String {
        let tree = Tree::parse(format!("{{{check}}}").as_bytes()).unwrap();
        let (check, _) = tree.decode(Check::wait).unwrap();
        let meant = |word: &Word| {
            let known = word.fields().iter().flat_map(|name| of_kubernetes(name));
            word.slip_for(&known.map(str::to_owned).collect())
                .map(str::to_owned)
        };
        Vec::from_iter(Word::all_in(&check).iter().filter_map(meant)).join(" ")
    }

    #[test]
    fn a_slip_is_found_wherever_a_check_has_a_word() {
        for (check, meant) in [
            ("events: pod/p, reason: Backoff, count: 0", "BackOff"),
            ("events: pod/p, path: .type, notEquals: warning", "Warning"),
            (
                "get: pods, path: .status.phase, notEquals: [Failed, Runing]",
                "Running",
            ),
            (
                "get: pods, path: .status.phase, equals: [Suceeded]",
                "Succeeded",
            ),
            (
                "get: pods, fields: 'spec.nodeName=a,status.phase!=pending', count: 0",
                "Pending",
            ),
            (
                "get: pods, path: ..reason, notMatches: ^(Evicted|OomKilled)$",
                "OOMKilled",
            ),
            (
                "get: pods, path: ..reason, notMatches: crashloop",
                "CrashLoopBackOff",
            ),
            (
                "get: pods, path: ..waiting, notEquals: {reason: ErrImagePul}",
                "ErrImagePull",
            ),
            (
                r#"get: pods, path: '..conditions[?(@.status!="true")]', count: 0"#,
                "True",
            ),
            (
                "get: jobs, path: '..conditions[*].type', notEquals: Completed",
                "Complete",
            ),
            (
                "get: nodes, path: ..key, notEquals: node.kubernetes.io/notready",
                "node.kubernetes.io/not-ready",
            ),
            (
                "calls: Allocate, path: .rpc, notEquals: allocate",
                "Allocate",
            ),
            ("node: a, path: .power, notEquals: Off", "off"),
            ("fault: a, path: .state, notEquals: recoverd", "recovered"),
        ] {
            assert_eq!(slips(check), meant, "{check}");
        }
    }

    #[test]
    fn names_and_other_words_are_left_alone() {
        for check in [
            "events: pod/p, reason: Reconciled, count: 0",
            "get: pods, path: .metadata.name, notEquals: running",
            "get: pods, path: .metadata.labels.phase, notEquals: running",
            "get: pods, path: .status.phase, notEquals: [Failed, failed]",
            "get: pods, path: ..status, notEquals: true",
            "get: pods, path: ..reason, notMatches: Back",
            "get: pods, path: ..reason, notMatches: (?i)evicted|backoff",
            "get: pods, path: ..reason, notEquals: Error2",
        ] {
            assert_eq!(slips(check), "", "{check}");
        }
    }

    #[test]
    fn every_reason_that_a_real_kubelet_gave_is_known() {
        let reason =
            regex::Regex::new(r"(?:reason: |- .?Normal |- .?Warning )([A-Za-z]+)\s").unwrap();
        let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("e2e/conformance");
        let texts = |part| {
            let areas = root.join(part).read_dir().unwrap().flatten();
            let files =
                areas.flat_map(|area| area.path().read_dir().into_iter().flatten().flatten());
            String::from_iter(files.map(|file| std::fs::read_to_string(file.path()).unwrap()))
        };
        let (recorded, cases) = (texts("recorded"), texts("cases"));
        let given = reason
            .captures_iter(&recorded)
            .map(|found| found[1].to_owned());
        let mut given: BTreeSet<_> = given.collect();
        assert!(given.contains("BackOff"));
        // A case may set a reason of its own.
        given.retain(|word| {
            !of_kubernetes("reason").contains(&word.as_str()) && !cases.contains(word)
        });
        assert_eq!(given, BTreeSet::new());
    }
}
