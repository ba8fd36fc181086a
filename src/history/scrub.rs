//! Keeps secrets, and what is only bulk, out of a history.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use fauxlet_history::{Json, What};
use parking_lot::RwLock;
use regex::Regex;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::Scope;

const HIDDEN: &str = "(hidden)";
/// A shorter value would be found in any text.
const SHORTEST_SECRET: usize = 6;
/// So much of the beginning of a longer one is hidden by itself, since messages cut values short.
const TELLING_START: usize = 24;
/// The most that is kept of a message or a line of output.
const MAX_TEXT: usize = 4096;

/// A JSON web token, or a private key as text or in base64. No match holds a quote or half an escape.
const CREDENTIAL: &str = r"eyJ[\w-]{8,}\.eyJ[\w-]+\.[\w-]*|PRIVATE KEY-----(?:\\[nr]|[A-Za-z0-9+/=\n])+|LS0tLS1CRUdJTi[A-Za-z0-9+/=]+";
/// Each ends where a value begins that is left out: field sets, and what a container wrote as it ended.
const ALWAYS: &str = r#""fieldsV1":|"reason":"(?:Error|Completed|OOMKilled)","message":"#;
/// The same of a pod that may be anybody's.
const OF_STRANGERS: &str =
    r#""(?:env|command|args|httpHeaders)":\[|"(?:annotations|volumeAttributes)":\{"#;

static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        CREDENTIAL.into(),
        format!("{CREDENTIAL}|{ALWAYS}"),
        format!("{CREDENTIAL}|{ALWAYS}|{OF_STRANGERS}"),
    ]
    .map(|it: String| Regex::new(&it.replace(r"\w", "A-Za-z0-9_")).expect("a valid pattern"))
});

/// The lines of the values of the Secrets that have been seen, by their first bytes.
#[derive(Default)]
pub struct Secrets(HashMap<[u8; SHORTEST_SECRET], BTreeSet<String>>);

impl Secrets {
    pub fn learn(&mut self, secret: &Value) {
        let is_public = |key: &str| key == "ca.crt" || key == "namespace";
        for encoded in secret
            .entries("data")
            .filter(|it| !is_public(it.0))
            .filter_map(|it| it.1.as_str())
        {
            let decoded = BASE64_STANDARD.decode(encoded).unwrap_or_default();
            for line in String::from_utf8_lossy(&decoded)
                .lines()
                .map(str::trim)
                .chain([encoded])
            {
                if let Some(start) = line.as_bytes().first_chunk() {
                    self.0.entry(*start).or_default().insert(line.to_owned());
                }
            }
        }
    }

    fn hide(&self, text: &mut String) {
        if let Cow::Owned(hidden) = PATTERNS[0].replace_all(text, HIDDEN) {
            *text = hidden;
        }
        let mut at = 0;
        while !self.0.is_empty()
            && at < MAX_TEXT
            && let Some(start) = text.as_bytes()[at..].first_chunk()
        {
            let found = |secret: &String| {
                let same = secret
                    .bytes()
                    .zip(&text.as_bytes()[at..])
                    .take_while(|(a, b)| a == *b)
                    .count();
                (same >= secret.len().min(TELLING_START)).then(|| secret.floor_char_boundary(same))
            };
            at += match self
                .0
                .get(start)
                .into_iter()
                .flatten()
                .filter_map(found)
                .max()
            {
                Some(length) => {
                    text.replace_range(at..at + length, HIDDEN);
                    HIDDEN.len()
                }
                None => 1,
            };
        }
        text.truncate(text.floor_char_boundary(MAX_TEXT));
    }
}

pub fn record(what: &mut What, scope: &Scope, secrets: &Secrets) {
    match what {
        // These have what a container has printed.
        What::Event(it)
            if [
                "Unhealthy",
                "ProbeWarning",
                "FailedPostStartHook",
                "FailedPreStopHook",
            ]
            .contains(&&*it.reason) =>
        {
            it.message.clear()
        }
        What::Event(it) => secrets.hide(&mut it.message),
        What::Verdict(it) => secrets.hide(&mut it.message),
        What::Output { line, .. } => secrets.hide(line),
        // Nothing in it says whose volume it is.
        What::Call(it) if matches!(scope, Scope::Case(_)) && it.rpc.ends_with("Volume") => {
            it.about.clear();
            it.error = it.error.as_ref().map(|_| HIDDEN.to_owned());
        }
        What::Call(it) => it.error.iter_mut().for_each(|it| secrets.hide(it)),
        What::Fault(it) => hide_message(&mut it.request, secrets),
        What::Journal(entry) => hide_message(entry, secrets),
        _ => {}
    }
}

fn hide_message(holder: &mut Value, secrets: &Secrets) {
    if let Some(Value::String(message)) = holder.get_mut("message") {
        secrets.hide(message);
    }
}

/// Appends an object to `line`. Most are not parsed, since there are many.
pub fn object(kind: &str, json: &str, scope: &Scope, secrets: &RwLock<Secrets>, line: &mut String) {
    let parsed = || serde_json::from_str::<Value>(json).unwrap_or_default();
    let json: Cow<str> = match kind {
        "Secret" => {
            let secret = parsed();
            secrets.write().learn(&secret);
            // An annotation may have the whole of it as it was last applied.
            let metadata = secret
                .entries("metadata")
                .filter(|it| it.0 != "annotations");
            let metadata =
                serde_json::Map::from_iter(metadata.map(|(key, it)| (key.clone(), it.clone())));
            json!({"metadata": metadata, "type": secret["type"]})
                .to_string()
                .into()
        }
        "Event" => {
            let mut event = parsed();
            hide_message(&mut event, &secrets.read());
            event.to_string().into()
        }
        _ => json.into(),
    };
    let (pattern, mut rest) = (
        &PATTERNS[if *scope == Scope::Nodes && kind == "Pod" {
            2
        } else {
            1
        }],
        &*json,
    );
    while let Some(found) = pattern.find(rest) {
        if found.as_str().starts_with('"') {
            let key_end = found.start() + found.as_str().trim_end_matches(['[', '{']).len();
            let mut values =
                serde_json::Deserializer::from_str(&rest[key_end..]).into_iter::<IgnoredAny>();
            let is_value = values.next().is_some_and(|it| it.is_ok());
            line.extend([&rest[..key_end], if is_value { "null" } else { "" }]);
            rest = &rest[key_end + if is_value { values.byte_offset() } else { 0 }..];
        } else {
            line.extend([&rest[..found.start()], HIDDEN]);
            rest = &rest[found.end()..];
        }
    }
    line.push_str(rest);
}
