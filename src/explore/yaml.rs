//! Writes trees as YAML that reads back the same, and edits them.

use fauxlet_formats::{Content, Entry, Place, Scalar, Tree};
use serde_json::{Value, json};

/// A value that would pass this column is spread over lines.
const WIDTH: usize = 140;
/// What a reader looks for first.
const LEADING: [&str; 7] = [
    "apiVersion",
    "kind",
    "get",
    "target",
    "metadata",
    "name",
    "program",
];

/// With the telling keys first, and no nulls.
pub fn tree(value: &Value) -> Tree {
    let content = match value {
        Value::Array(items) => Content::List(items.iter().map(tree).collect()),
        Value::Object(map) => {
            let given = map.iter().filter(|it| !it.1.is_null());
            let mut entries = Vec::from_iter(given.map(|(key, it)| entry(key, tree(it))));
            entries.sort_by_key(|it| LEADING.iter().take_while(|key| **key != it.key).count());
            Content::Map(entries)
        }
        scalar => return scalar.into(),
    };
    let place = Place::default();
    Tree { place, content }
}

fn entry(key: &str, value: Tree) -> Entry {
    let (key, place) = (key.to_owned(), Place::default());
    Entry { key, place, value }
}

/// The value at a path of keys, which is made as `absent` if it is not there.
pub fn reach<'t>(whole: &'t mut Tree, path: &[&str], absent: Value) -> &'t mut Tree {
    let [key, rest @ ..] = path else {
        if whole.content == Content::Null {
            *whole = tree(&absent);
        }
        return whole;
    };
    if !matches!(whole.content, Content::Map(_)) {
        *whole = tree(&json!({}));
    }
    if let (None, Content::Map(entries)) = (whole.get(key).map(drop), &mut whole.content) {
        entries.push(entry(key, tree(&Value::Null)));
    }
    reach(whole.get_mut(key).expect("it was just made"), rest, absent)
}

pub fn name_of(step: &Tree) -> Option<&str> {
    match &step.get("name")?.content {
        Content::Scalar(name) => Some(&name.text),
        _ => None,
    }
}

/// The items of a list, or none.
pub fn items(list: &mut Tree) -> &mut [Tree] {
    match &mut list.content {
        Content::List(items) => items,
        _ => &mut [],
    }
}

pub fn document(whole: &Tree) -> String {
    block(whole, 0).trim_start().to_owned() + "\n"
}

/// Each line of it begins with a line break.
fn block(whole: &Tree, indent: usize) -> String {
    let line = |head: String, value: &Tree, deeper: usize| {
        let (short, margin) = (flow(value), " ".repeat(indent));
        let is_step = indent == 0 && matches!(value.content, Content::List(_) | Content::Map(_));
        match block(value, indent + deeper) {
            long if long.is_empty() || !is_step && indent + head.len() + short.len() < WIDTH => {
                format!("\n{margin}{head} {short}")
            }
            long if head == "-" => format!("\n{margin}- {}", long.trim_start()),
            long => format!("\n{margin}{head}{long}"),
        }
    };
    match &whole.content {
        Content::List(items) => items.iter().map(|it| line("-".to_owned(), it, 2)).collect(),
        Content::Map(entries) => (entries.iter())
            .map(|it| {
                let deeper = if matches!(it.value.content, Content::List(_)) {
                    0
                } else {
                    2
                };
                line(format!("{}:", text(&it.key)), &it.value, deeper)
            })
            .collect(),
        _ => String::new(),
    }
}

pub fn flow(whole: &Tree) -> String {
    match &whole.content {
        Content::Null => "null".to_owned(),
        Content::Scalar(Scalar {
            text,
            quoted: false,
        }) if is_bare(text) => text.clone(),
        Content::Scalar(scalar) => text(&scalar.text),
        Content::List(items) => format!("[{}]", Vec::from_iter(items.iter().map(flow)).join(", ")),
        Content::Map(entries) => {
            let pair = |it: &Entry| format!("{}: {}", text(&it.key), flow(&it.value));
            format!(
                "{{{}}}",
                Vec::from_iter(entries.iter().map(pair)).join(", ")
            )
        }
    }
}

fn is_bare(text: &str) -> bool {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-+_./=".contains(it);
    text.chars().all(is_plain) && text.contains(char::is_alphanumeric)
}

/// In quotes, unless no version of YAML takes it for anything but text.
fn text(text: &str) -> String {
    let words = "y n yes no on off true false null".split(' ');
    let is_time = fauxlet_formats::parse_duration(text).is_ok() && text.ends_with('s');
    let is_word = text.starts_with(char::is_alphabetic)
        && words.into_iter().all(|it| !it.eq_ignore_ascii_case(text));
    if is_bare(text) && (is_word || is_time) {
        return text.to_owned();
    }
    let escape = |it: char| match it {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(it))
        }
        _ => it.to_string(),
    };
    json!(text).to_string().chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_written_reads_back_with_its_types() {
        let long = "word ".repeat(40);
        let yaml = format!(
            r##"{{a: [1.30, "1.30", no, "no", 010, -1, "", "x: #y", "\u0085\n", null, [], {{}}], "on": [[{long}], {{b: [{{c: {long}, d: 2s}}]}}]}}"##
        );
        let first = Tree::parse(yaml.as_bytes()).unwrap();
        let written = document(&first);
        let second = Tree::parse(written.as_bytes()).unwrap();
        let json = |it: &Tree| it.decode(|field| field.json()).unwrap();
        assert_eq!(json(&first), json(&second), "{written}");
        assert!(
            written.starts_with("a:\n- 1.30\n- \"1.30\"\n- no\n- \"no\"\n- 010\n"),
            "{written}"
        );
    }
}
