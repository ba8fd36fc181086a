//! Holds each rule to its story in `stories.txt`, and the judge to its clocks.

mod story;

use crate::{Judge, Meter, RULES};
use story::{findings, records};

/// An exception or a further breach, with its edits.
type Variant = (&'static str, Vec<(&'static str, &'static str)>);

/// Each rule's name, with the story that breaks it.
fn stories() -> Vec<(&'static str, String, Vec<Variant>)> {
    let parts = include_str!("stories.txt").split("\n= ").skip(1);
    let read = |part: &'static str| {
        let mut variants = part.split("\n- ");
        let (name, story) = variants.next().unwrap().split_once('\n').unwrap();
        let variant = |text: &'static str| {
            let mut lines = text.lines().filter(|it| !it.is_empty());
            (
                lines.next().unwrap(),
                lines
                    .map(|it| it.trim().split_once(" =>").unwrap())
                    .collect(),
            )
        };
        (
            name,
            format!("start {{}}\n{story}"),
            variants.map(variant).collect(),
        )
    };
    parts.map(read).collect()
}

fn edited(story: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(story.to_owned(), |story, (old, new)| {
        assert!(story.contains(old), "no {old} in {story}");
        story.replacen(old, new.trim_start(), 1)
    })
}

#[test]
fn each_rule_is_broken_by_its_story() {
    let stories = stories();
    assert_eq!(
        Vec::from_iter(stories.iter().map(|it| it.0)),
        Vec::from_iter(RULES.iter().map(|it| it.name))
    );
    let mut missed = Vec::new();
    for (rule, story, variants) in &stories {
        let others = variants.iter().filter(|it| it.0.starts_with("also"));
        let all = others
            .map(|it| (it.0, edited(story, &it.1)))
            .chain([("", story.clone())]);
        missed.extend(
            all.filter(|it| findings(rule, &it.1).is_empty())
                .map(|it| (rule, it.0)),
        );
    }
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn each_exception_excuses_that_story() {
    let mut wrong = Vec::new();
    for ((rule, story, mut variants), declared) in stories().into_iter().zip(RULES.iter()) {
        variants.retain(|it| !it.0.starts_with("also"));
        assert_eq!(
            Vec::from_iter(variants.iter().map(|it| it.0)),
            declared.exceptions,
            "{rule}"
        );
        for (exception, edits) in variants {
            wrong.extend(
                findings(rule, &edited(&story, &edits))
                    .into_iter()
                    .map(|it| (rule, exception, it.message)),
            );
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_manual_has_each_rule_with_its_exceptions() {
    let manual = include_str!("../../../docs/history.md");
    let row = |it: &&crate::Rule| {
        let wait = Some(it.patience())
            .filter(|it| *it > 0)
            .map_or(String::new(), |it| format!("{it}s"));
        format!(
            "| `{}` | {} | {wait} | {} |",
            it.name,
            it.says,
            it.exceptions.join("; ")
        )
    };
    let missing = Vec::from_iter(RULES.iter().map(row).filter(|row| !manual.contains(row)));
    assert!(missing.is_empty(), "\n{}", missing.join("\n"));
}

const UNBOUND: &str = "start {}; Pod p $unbound";

fn is_found(story: &str) -> bool {
    !findings("pods-get-scheduled", &format!("{UNBOUND}; {story}")).is_empty()
}

#[test]
fn a_clock_stands_while_its_component_is_down_and_gives_nothing_past_the_end() {
    let outage = |name| {
        format!(
            "!component {{name: {name}, up: false}}; +100; !component {{name: {name}, up: true}}"
        )
    };
    assert!(is_found("+21") && !is_found("+19"));
    assert!(is_found(&format!("{}; +21", outage("scheduler"))));
    assert!(!is_found(&format!("{}; +19", outage("scheduler"))));
    assert!(!is_found(&format!("{}; +30", outage("apiServer"))));
    assert!(is_found(&outage("controllerManager")));
}

#[test]
fn controllers_have_time_to_start_again() {
    let turn = |up| format!("!component {{name: controllerManager, up: {up}}}");
    let story = |wait| {
        format!(
            "start {{}}; ReplicaSet o {{spec: {{replicas: 1}}}}; {}; {}; {}; +{wait}",
            turn(true),
            turn(false),
            turn(true)
        )
    };
    assert_eq!(
        [44, 46].map(|wait| findings("replicasets-have-their-pods", &story(wait)).len()),
        [0, 1]
    );
}

#[test]
fn a_queue_is_no_finding_while_it_moves() {
    let queue = "start {}; 50x ReplicaSet s# {spec: {replicas: 1}}";
    let count = |then| findings("replicasets-have-their-pods", &format!("{queue}; {then}")).len();
    assert_eq!(count("50x +1 & gone ReplicaSet s#; +30"), 0);
    assert_eq!(count("30x +1 & gone ReplicaSet s#; +30"), 20);
}

#[test]
fn nothing_is_judged_where_records_are_missing() {
    assert!(!is_found("!gap {}; +60") && !is_found("!summary {}; +60; !cut {}; +10"));
    assert!(is_found("!summary {}; !cut {}; +30"));
    assert!(!is_found("!listing {kind: Pod}; +60"));
    assert!(!is_found("!listing {kind: Pod}; !synced {kind: Pod}; +60"));
}

#[test]
fn a_finding_names_its_objects_its_time_its_faults_and_the_last_writer() {
    let story = "start {}
        !fault {id: 1, request: {kind: reboot}, targets: [m]}; !turn {fault: 1, progress: {state: active}}; +5
        Pod p $unbound; Pod p {metadata: {managedFields: [{manager: old, time: a}, {manager: mine, time: b}]}}; +10
        !fault {id: 2, request: {kind: partition}, targets: [m]}; !turn {fault: 2, progress: {state: active}}; +30";
    let [finding] = &findings("pods-get-scheduled", story)[..] else {
        panic!()
    };
    assert_eq!(finding.objects, ["Pod d/p", "Node m"]);
    assert_eq!((finding.time, finding.found), (105_000, 125_000));
    assert_eq!(
        Vec::from_iter(finding.faults.iter().map(ToString::to_string)),
        ["1 (reboot of m)"]
    );
    assert_eq!(finding.last_writer, "mine");
}

#[test]
fn figures_count_what_is_bound_and_has_not_ended() {
    let story = "start {}
        3x Pod p# $unbound; 3x Pod p# {spec: {containers: [{resources: {requests: {cpu: 500m, nvidia.com/gpu: '2'}}}]}}
        +2; 2x Pod p# {spec: {nodeName: n}}
        +1; Pod p0 {status: {phase: Running, containerStatuses: [{restartCount: 3}]}}; Pod p1 {status: {phase: Succeeded}}";
    let (mut judge, mut meter) = (Judge::new(Vec::new()), Meter::default());
    for record in records(story) {
        judge
            .take(record)
            .iter()
            .for_each(|change| meter.take(judge.state.now, change));
    }
    let (figures, levels) = (meter.finish(), |it: crate::Levels| {
        [
            it.allocated_gpus,
            it.allocated_millicores,
            it.pending_pods,
            it.restarts,
        ]
    });
    assert_eq!(
        (levels(figures.last), levels(figures.peak)),
        ([2, 500, 1, 3], [4, 1000, 3, 3])
    );
    assert_eq!(
        (figures.until_bound[50], figures.until_running[100]),
        (2000, 3000)
    );
}

#[test]
fn versions_that_look_alike_are_no_flips() {
    assert!(findings("writes-come-to-rest", "start {}; 30x Secret s & +1").is_empty());
}

#[test]
fn an_empty_history_has_judged_nothing() {
    let mut judge = Judge::new(RULES.clone());
    judge.look_over();
    assert_eq!(judge.unjudged().len(), RULES.len());
}
