use proptest::prelude::*;
use serde_json::{Value, json};

use super::{EVERY_FIELD, assert_refused, fleet, seeded};
use crate::limits::{MAX_DEPTH, MAX_DOCUMENT_BYTES, MAX_PROBLEMS, MAX_VALUES};
use crate::{Problems, Tree};

fn json_of(text: &str) -> Result<Value, Problems> {
    Tree::parse(text.as_bytes())?.decode(|field| field.json())
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = fleet(EVERY_FIELD).unwrap();
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    let marked = format!("\u{feff}{}", EVERY_FIELD.replace('\n', "\r\n"));
    let json = serde_json::to_string_pretty(&clean).unwrap();
    let saved = [
        marked.clone().into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        format!("# a note\n---\n{EVERY_FIELD}---\n# another\n").into_bytes(),
        format!("apiVersion: v1\nkind: Fleet\n{EVERY_FIELD}...\n").into_bytes(),
        EVERY_FIELD
            .replace("count: 100", "count: '100' # quoted")
            .replace("2.5", "\"2.5\"")
            .into_bytes(),
        json.replace("  ", "\t").replace(": ", ":\t").into_bytes(),
        json.replace('é', "\\u00e9")
            .replace('/', "\\/")
            .into_bytes(),
    ];
    for (index, bytes) in saved.iter().enumerate() {
        assert_eq!(fleet(bytes).as_ref(), Ok(&clean), "variant {index}");
    }
}

#[test]
fn a_merge_yields_to_own_keys_and_to_earlier_merges() {
    let merged =
        json_of("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 0, <<: [*a, *b], '<<': 3}")
            .unwrap();
    assert_eq!(merged["c"], json!({"x": 0, "y": 1, "z": 2, "<<": 3}));
}

#[test]
fn one_template_serves_many_pools() {
    let pools: String = (0..1000)
        .map(|index| format!("- {{<<: *pool, name: p{index}}}\n"))
        .collect();
    let read = fleet(format!(
        "x-pool: &pool {{count: 7, labels: {{a: b}}}}\npools:\n{pools}"
    ))
    .unwrap();
    assert_eq!(read.pools.iter().map(|pool| pool.count).sum::<u32>(), 7000);
}

#[test]
fn a_manifest_gets_the_types_of_its_scalars() {
    let text = r#"[no, True, "true", 8, "8", -8, 0644, 0x1F, 1.30, 1e3, 1.2.3, .inf, nan, ~, "", !!str 3, "\ud83d\ude00"]"#;
    let wanted = json!([
        "no", true, "true", 8, "8", -8, 420, 31, 1.3, 1000, "1.2.3", ".inf", "nan", null, "", "3",
        "😀"
    ]);
    assert_eq!(json_of(text), Ok(wanted));
}

#[test]
fn empty_documents_are_left_out() {
    assert_eq!(
        Tree::parse_all(b"---\na: 1\n---\n---\nb: 2\n---\n")
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn a_broken_text_gets_its_place_and_a_fix() {
    let cases: [(&[u8], &str); 16] = [
        (b"", "the document is empty"),
        (b"pools:\n\t- name: a\n", "replace the tab"),
        (b"pools:\n- name: a\n\tcount: 1\n", "replace the tab"),
        (b"name: a\n---\nname: b\n", "3:1: a second document"),
        (
            b"name: a\npools: []\nname: b\n",
            "3:1: name: this key is also on line 1",
        ),
        (b"name: 'a\n", "unclosed quote"),
        (b"name: *a\n", "1:7: not valid YAML or JSON"),
        (b"x-a: &a [*a]\n", "inside the value that it stands for"),
        (b"x-a: {<<: 1}\n", "1:11: << merges a map"),
        (b"name: !a\n", "1:7: the YAML tag \"!a\" is not supported"),
        (
            b"x-a: [{root}/a]\n",
            "put quotes around text that has braces",
        ),
        (
            b"name: {node}\n",
            "put quotes around text that starts with {",
        ),
        (
            b"pools: [{name: a, count:3}]",
            "with a space after the colon",
        ),
        (
            b"name: a\n# caf\xe9\n",
            "2:6: this is neither UTF-8 nor UTF-16",
        ),
        (b"name: a\n\0pools: 3\n", "2:1: the control character"),
        (b"- name: a\n", "1:1: expected a map"),
    ];
    for (bytes, wanted) in cases {
        assert_refused(fleet(bytes), wanted);
    }
}

#[test]
fn nesting_is_limited_with_aliases_too() {
    let nested = |depth, inner: &str| format!("{}{inner}{}", "[".repeat(depth), "]".repeat(depth));
    assert!(json_of(&nested(MAX_DEPTH, "")).is_ok());
    assert_refused(json_of(&nested(MAX_DEPTH + 1, "")), "nested deeper");
    assert_refused(json_of(&"[".repeat(1 << 20)), "nested deeper");
    assert_refused(json_of(&"- ".repeat(1 << 20)), "nested deeper");
    assert_refused(
        json_of(&format!(
            "a: &a {}\nb: {}",
            nested(40, ""),
            nested(40, "*a")
        )),
        "nested deeper",
    );
}

#[test]
fn size_and_expansion_are_limited() {
    assert_refused(
        fleet(vec![b' '; MAX_DOCUMENT_BYTES + 1]),
        "larger than the limit of 4 MiB",
    );
    let level = |level: usize| {
        format!(
            "a{}: &a{0} [{}]\n",
            level + 1,
            format!("*a{level}, ").repeat(9)
        )
    };
    let many = format!("a0: &a0 x\n{}", (0..30).map(level).collect::<String>());
    let long = format!(
        "a: &a {}\nb: [{}]",
        "x".repeat(100_000),
        "*a, ".repeat(1000)
    );
    for text in [many, long, "- a\n".repeat(MAX_VALUES)] {
        assert_refused(json_of(&text), "passes the limit");
    }
}

#[test]
fn a_flood_of_problems_is_cut_short() {
    let problems = fleet(
        (0..5000)
            .map(|index| format!("k{index}: 1\n"))
            .collect::<String>(),
    )
    .unwrap_err();
    assert_eq!(problems.list.len(), MAX_PROBLEMS + 1);
    assert!(problems.to_string().ends_with("stopped after 100 problems"));
}

#[test]
fn a_very_long_path_is_cut_short() {
    let text = format!(
        "{}{{a: 1, a: 2}}{}",
        format!("{{{}: ", "k".repeat(60)).repeat(50),
        "}".repeat(50)
    );
    let field = json_of(&text).unwrap_err().list.remove(0).field;
    assert!(field.len() < 400 && field.ends_with("k..."), "{field}");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let problems = fleet(r#"{"\e[2J\n": 1, name: "\e[2J"}"#)
        .unwrap_err()
        .in_file("a\x1b\n.yaml".as_ref());
    assert_eq!(
        problems
            .to_string()
            .matches(char::is_control)
            .collect::<Vec<_>>(),
        ["\n"]
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_damaged_file_is_refused_or_reads_back(at in 0..EVERY_FIELD.len() - 8, cut in 0..8_usize, insert in "[-:,{}\\[\\]&*!|>'\"#~ \t\n0-9a-zé]{0,3}") {
        let mut bytes = EVERY_FIELD.as_bytes().to_vec();
        bytes.splice(at..at + cut, insert.bytes());
        match fleet(&bytes) {
            Ok(read) => prop_assert_eq!(fleet(serde_json::to_vec(&read).unwrap()), Ok(read)),
            Err(problems) => prop_assert!(problems.list.iter().all(|problem| problem.line > 0 && problem.column > 0), "{problems}"),
        }
    }
}

#[test]
fn utf16_without_a_mark_is_refused_with_advice() {
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes = Vec::from_iter("name: a".encode_utf16().flat_map(unit));
        assert_refused(fleet(bytes), "save the file as UTF-8");
    }
}
