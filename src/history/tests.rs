use std::fs;

use fauxlet_history::{Judge, Start};
use serde_json::json;
use tempfile::TempDir;

use super::*;

const MIB: u64 = 1 << 20;

fn begin(dir: &TempDir, scope: Scope) -> History {
    let history = History::open(dir.path(), MIB, scope).unwrap();
    history.record(What::Start(Start::default()));
    history
}

fn say(history: &History, line: &str) {
    history.record(What::Output {
        step: 0,
        line: line.to_owned(),
    });
}

fn said(reader: &mut Reader) -> Vec<String> {
    let line = |it: Record| match it.1 {
        What::Output { line, .. } => Some(line),
        What::Gap {} => Some("gap".to_owned()),
        _ => None,
    };
    reader.filter_map(line).collect()
}

fn whole_text(dir: &TempDir) -> String {
    let mut reader = Reader::open(dir.path()).unwrap();
    let text = json!(Vec::from_iter(&mut reader)).to_string();
    assert!(reader.damage.is_empty(), "{:?}", reader.damage);
    text
}

fn first_file(dir: &TempDir) -> PathBuf {
    dir.path().join("history/000001.jsonl.zst")
}

#[test]
fn a_reader_follows_a_history_through_a_resume() {
    let dir = TempDir::new().unwrap();
    let history = begin(&dir, Scope::Whole);
    say(&history, "a");
    history.flush();
    let mut reader = Reader::open(dir.path()).unwrap();
    assert_eq!(said(&mut reader), ["a"]);
    say(&history, "b");
    history.close();
    say(&history, "too late");
    let resumed = begin(&dir, Scope::Whole);
    say(&resumed, "c");
    resumed.flush();
    assert_eq!(said(&mut reader), ["b", "c"]);
}

#[test]
fn a_file_that_ends_anywhere_gives_what_came_before_and_a_damaged_one_says_so() {
    let dir = TempDir::new().unwrap();
    let history = begin(&dir, Scope::Whole);
    for line in ["a", "b", "c"] {
        say(&history, line);
        history.flush();
    }
    history.close();
    let bytes = fs::read(first_file(&dir)).unwrap();
    let mut lengths = Vec::new();
    for end in 0..=bytes.len() {
        fs::write(first_file(&dir), &bytes[..end]).unwrap();
        let lines = said(&mut Reader::open(dir.path()).unwrap());
        assert_eq!(lines, ["a", "b", "c"][..lines.len()]);
        lengths.push(lines.len());
    }
    lengths.dedup();
    assert_eq!(lengths, [0, 1, 2, 3]);

    fs::write(first_file(&dir), "not what it was").unwrap();
    let mut reader = Reader::open(dir.path()).unwrap();
    assert_eq!(
        (said(&mut reader), reader.damage.len()),
        (vec!["gap".to_owned()], 1)
    );
    fs::write(
        first_file(&dir),
        zstd::encode_all(&b"{\"format\":2}\n"[..], 1).unwrap(),
    )
    .unwrap();
    assert!(matches!(
        Reader::open(dir.path()),
        Err(ReadError::Format(_, 2))
    ));
}

#[test]
fn a_history_stays_within_its_size_and_keeps_what_still_holds() {
    let (dir, mut random) = (TempDir::new().unwrap(), fastrand::Rng::with_seed(1));
    let history = begin(&dir, Scope::Whole);
    let put = |sighting, name: &str, data: &str| {
        history.object(
            sighting,
            "ConfigMap",
            &json!({"metadata": {"name": name, "uid": name}, "data": data}).to_string(),
        );
    };
    put(Sighting::Put, "old", "first");
    put(Sighting::Put, "old", "second");
    put(Sighting::Put, "gone", "");
    put(Sighting::Gone, "gone", "");
    for round in 0..1500 {
        put(
            Sighting::Put,
            "busy",
            &String::from_iter((0..2000).map(|_| random.alphanumeric())),
        );
        let files = fs::read_dir(dir.path().join(FOLDER)).unwrap().flatten();
        let size: u64 = files.filter_map(|it| Some(it.metadata().ok()?.len())).sum();
        assert!(size <= MIB, "{size} in round {round}");
    }
    history.close();
    let mut judge = Judge::new(Vec::new());
    Reader::open(dir.path())
        .unwrap()
        .for_each(|it| _ = judge.take(it));
    assert_eq!(
        Vec::from_iter(judge.state.all("ConfigMap").map(|it| &*it.key)),
        ["busy", "old"]
    );
    let text = whole_text(&dir);
    assert!(text.contains("second") && text.contains(r#"{"cut":{}}"#) && !text.contains("first"));
}

#[test]
fn no_secret_and_no_token_is_recorded() {
    let dir = TempDir::new().unwrap();
    let history = begin(&dir, Scope::Whole);
    let (token, encoded) = (
        "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.c2ln",
        "aHVudGVyLXR3bw==",
    );
    let secret = json!({"metadata": {"name": "login", "annotations": {"last": encoded}}, "data": {"password": encoded}});
    history.object(Sighting::Put, "Secret", &secret.to_string());
    let long = "0123456789abcdef".repeat(400);
    history.learn_secret(&json!({"data": {"store": long}}));
    say(&history, &format!("{long} or {}...", &long[..300]));
    let key = "-----BEGIN PRIVATE KEY-----\nMIIEvQ\n-----END PRIVATE KEY-----";
    history.object(
        Sighting::Put,
        "ConfigMap",
        &json!({"data": {"a": token, "b": key}}).to_string(),
    );
    history.object(
        Sighting::Put,
        "Pod",
        r#"{"terminated":{"reason":"Error","message":"a \"hunter-two\"","exitCode":7}}"#,
    );
    say(&history, &format!("é hunter-two, {encoded} and {token} é"));
    history.close();
    let text = whole_text(&dir);
    for leak in ["hunter-two", encoded, "eyJ", "MIIEvQ", "abcdef"] {
        assert!(!text.contains(leak), "{leak} in {text}");
    }
    for kept in [
        "login",
        r#""exitCode":7"#,
        "é (hidden), (hidden) and (hidden) é",
    ] {
        assert!(text.contains(kept), "no {kept} in {text}");
    }
}

#[test]
fn on_a_shared_cluster_only_what_is_the_fleets_is_recorded() {
    let pod = |namespace: &str, node: &str| {
        format!(
            r#"{{"metadata":{{"name":"{namespace}-on-{node}","namespace":"{namespace}","labels":{{"nodeName":"own"}}}},"spec":{{"containers":[{{"env":[{{"value":"private"}}]}}],"nodeName":"{node}"}}}}"#
        )
    };
    for (scope, kept) in [
        (Scope::Nodes, ["case-on-own", "other-on-own"].as_slice()),
        (
            Scope::Case("case".to_owned()),
            &["case-on-own", "case-on-real", "private"],
        ),
    ] {
        let dir = TempDir::new().unwrap();
        let history = begin(&dir, scope);
        history.set_own("own", true);
        for node in ["own", "real"] {
            history.object(
                Sighting::Put,
                "Node",
                &format!(r#"{{"metadata":{{"name":"{node}","uid":"uid-{node}"}}}}"#),
            );
            ["case", "other"]
                .iter()
                .for_each(|it| history.object(Sighting::Put, "Pod", &pod(it, node)));
        }
        history.close();
        let text = whole_text(&dir);
        let all = [
            "case-on-own",
            "case-on-real",
            "other-on-own",
            "other-on-real",
            "private",
            "uid-real",
        ];
        assert_eq!(
            Vec::from_iter(all.into_iter().filter(|it| text.contains(it))),
            kept
        );
        assert!(text.contains("uid-own"));
    }
}
