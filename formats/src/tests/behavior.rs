use std::collections::BTreeMap;

use serde_json::json;

use super::{EVERY_FIELD, assert_refused, fleet, rows};
use crate::{Behavior, ContainerBehavior, PodFacts, ProbeKind};

#[test]
fn a_named_container_falls_back_field_by_field() {
    let behavior =
        Behavior::parse(r#"{"runFor":"30s","exitCode":3,"containers":{"a":{"exitCode":0}}}"#)
            .unwrap();
    assert_eq!(
        json!(behavior.containers["a"].or(&behavior.ordinary)),
        json!({"runFor": "30s", "exitCode": 0})
    );
    let full = fleet(EVERY_FIELD).unwrap().behaviors.remove(0).behavior;
    assert_eq!(
        ContainerBehavior::default().or(&full.ordinary),
        full.ordinary
    );
    assert_eq!(Behavior::parse(&json!(full).to_string()), Ok(full));
}

#[test]
fn what_is_not_written_stays_unset() {
    let wanted = ContainerBehavior {
        oom_killed: Some(true),
        fail_probes: Some(vec![ProbeKind::Liveness]),
        ..ContainerBehavior::default()
    };
    assert_eq!(
        Behavior::parse("oomKilled: true\nfailProbes: liveness")
            .unwrap()
            .ordinary,
        wanted
    );
}

#[test]
fn a_rule_matches_only_if_all_its_parts_do() {
    let pods = fleet(EVERY_FIELD).unwrap().behaviors.remove(0).pods;
    let labels = BTreeMap::from([("app".to_owned(), "train".to_owned())]);
    let none = BTreeMap::new();
    let matches = |namespace, name, labels| {
        pods.matches(&PodFacts {
            namespace,
            name,
            labels,
            images: vec![],
            owners: vec![],
        })
    };
    assert!(matches("batch", "trainer", &labels));
    assert!(!matches("web", "trainer", &labels));
    assert!(!matches("batch", "other", &labels));
    assert!(!matches("batch", "trainer", &none));
}

#[test]
fn a_rule_chooses_by_wildcard_image_and_owner() {
    let labels = BTreeMap::from([("job-name".to_owned(), "train-29123456".to_owned())]);
    let (images, owners) = (
        vec!["box", "registry.example.com:5000/ml/trainer:1.2"],
        vec!["Job"],
    );
    let pod = PodFacts {
        namespace: "team-a",
        name: "train-29123456-x7k2p",
        labels: &labels,
        images,
        owners,
    };
    let matches = |rule: &&str| {
        fleet(format!("behaviors: [{{match: {{{rule}}}}}]"))
            .unwrap()
            .behaviors[0]
            .pods
            .matches(&pod)
    };
    let chosen = [
        "name: train-*",
        "name: '*-291*-*'",
        "namespace: team-*",
        "image: trainer",
        "image: ml/trainer:1.*",
        "owner: Job",
        "owner: CronJob",
    ];
    let passed_over = [
        "name: train",
        "name: '*-train*'",
        "image: train",
        "image: trainer:1.3",
        "image: ml",
        "owner: Deployment",
    ];
    assert_eq!(
        chosen.into_iter().filter(matches).collect::<Vec<_>>(),
        chosen
    );
    assert_eq!(passed_over.into_iter().find(matches), None);
    let slip = fleet("behaviors: [{match: {owner: Deploymnet}}]").unwrap_err();
    assert!(
        slip.to_string().contains("did you mean Deployment"),
        "{slip}"
    );
}

#[test]
fn an_annotation_reads_the_same_however_it_was_written() {
    let clean =
        Behavior::parse("runFor: 30s\nexitCode: 3\nstopExitCode: 3\npullError: 1.30").unwrap();
    assert_eq!(clean.ordinary.pull_error.as_deref(), Some("1.30"));
    for text in [
        "\u{feff}runFor: 30s\r\nexitCode: 3\r\nstopExitCode: 3\r\npullError: 1.30\r\n",
        "---\n# why\nrunFor: 30s # long\nexitCode: &code 3\nstopExitCode: *code\npullError: 1.30\n---\n",
        r#"{"runFor":"30s","exitCode":"3","stopExitCode":3.0,"pullError":1.30}"#,
    ] {
        assert_eq!(Behavior::parse(text).as_ref(), Ok(&clean), "{text}");
    }
}

#[test]
fn a_bad_annotation_is_refused() {
    let table = "
        runFor: 30 => 1:9: runFor: \"30\" has no unit
        runfor: 30s => case matters: write runFor
        exitCode: 256 => from 0 to 255
        failProbes: [liveness, ready] => failProbes[1]: unknown value
        usage: {mem: 1Gi} => unknown resource
        usage: {memory: 16GB} => write 16Gi
        {runFor: 1s, runFor: 2s} => 1:14: runFor: this key is also on line 1
        match: {} => match: unknown field
        containers: {App: {}} => not a valid name
        containers: {a: {containers: {}}} => containers.a.containers: unknown field
        crash => expected a map";
    for (text, wanted) in rows(table) {
        assert_refused(Behavior::parse(text), wanted);
    }
    assert_refused(Behavior::parse("usage:\n\tcpu: 1"), "replace the tab");
}
