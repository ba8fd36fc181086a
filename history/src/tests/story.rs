//! Turns a story into records. The head of `stories.txt` says how one is written.

use std::collections::{BTreeMap, BTreeSet};

use fauxlet_formats::Tree;
use serde_json::{Value, json};

use crate::{Finding, Judge, RULES, Record};

const SHORTHANDS: [(&str, &str); 10] = [
    (
        "$unbound",
        "{spec: {nodeName: null}, status: {phase: Pending, conditions: null}}",
    ),
    ("$unready", "conditions: [{type: Ready, status: 'False'}]"),
    (
        "$marked",
        "conditions: [{type: Ready, status: 'False'}, {type: ContainersReady, status: 'True'}]",
    ),
    ("$deleted", "deletionTimestamp: t"),
    ("$silent", "!machine {node: n, isOn: true, isHeard: false}"),
    ("$device", "driver: v, pool: n, device: g"),
    ("$runs", "!run {node: n, container: c, pod: d/p, uid: p"),
    (
        "$lostdisk",
        "!fault {id: 1, request: {kind: replace}}; !turn {fault: 1, progress: {target: n}}",
    ),
    ("$step", "!step {verb: apply, isDone: true}"),
    ("$tracked", "finalizers: [batch.kubernetes.io/job-tracking]"),
];

fn yaml(text: &str) -> Value {
    let tree = Tree::parse(text.as_bytes()).unwrap_or_else(|it| panic!("{text}: {it}"));
    tree.decode(|field| field.json()).unwrap()
}

fn merge(target: &mut Value, patch: Value) {
    let Value::Object(entries) = patch else {
        return *target = patch;
    };
    for (key, value) in entries {
        match value {
            Value::Null => _ = target.as_object_mut().map(|it| it.remove(&key)),
            value => merge(&mut target[key], value),
        }
    }
}

fn template(kind: &str, name: &str) -> Value {
    let mut object = yaml(match kind {
        "Node" => "{status: {allocatable: {cpu: '2', pods: '9'}, conditions: [{type: Ready, status: 'True'}]}}",
        "Pod" => "{spec: {nodeName: n, containers: [{resources: {requests: {cpu: '1'}}}]},
            status: {phase: Running, podIP: a, conditions: [{type: Ready, status: 'True'}, {type: ContainersReady, status: 'True'}]}}",
        _ => "{}",
    });
    let has_namespace = !["Node", "PersistentVolume"].contains(&kind);
    merge(
        &mut object,
        json!({"metadata": {"name": name, "uid": name, "namespace": has_namespace.then_some("d")}}),
    );
    object
}

#[derive(Default)]
struct Teller {
    now: i64,
    objects: BTreeMap<String, Value>,
    records: Vec<Record>,
}

impl Teller {
    fn record(&mut self, tag: &str, content: Value) {
        self.records
            .push(serde_json::from_value(json!([self.now, {tag: content}])).unwrap());
    }

    fn tell(&mut self, line: &str) {
        let line = line.trim();
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        if let Some(Ok(times)) = word.strip_suffix('x').map(str::parse::<u32>) {
            for at in 0..times {
                rest.split(" & ")
                    .for_each(|it| self.tell(&it.replace('#', &at.to_string())));
            }
        } else if let Some(seconds) = word.strip_prefix('+') {
            for _ in 0..seconds.parse().unwrap() {
                self.now += 1000;
                self.record("tick", json!({}));
            }
        } else if let Some(tag) = word.strip_prefix('!') {
            self.record(tag, yaml(rest));
        } else if word == "start" {
            let mut start = json!({"isWhole": true});
            merge(&mut start, yaml(rest));
            self.record("start", start);
            for kind in BTreeSet::from_iter(RULES.iter().flat_map(|it| it.needs)) {
                self.record("synced", json!({"kind": kind}));
            }
            for line in [
                "Node n",
                "Node m",
                "!machine {node: n, isOn: true, isHeard: true}",
                "+100",
            ] {
                self.tell(line);
            }
        } else if word == "gone" {
            let object = self.objects.remove(rest).unwrap();
            self.record(
                "gone",
                json!({"kind": rest.split(' ').next(), "object": object}),
            );
        } else {
            let (name, patch) = rest.split_once(' ').unwrap_or((rest, "{}"));
            let object = self
                .objects
                .entry(format!("{word} {name}"))
                .or_insert_with(|| template(word, name));
            merge(object, yaml(patch));
            let version = json!({"kind": word, "object": object});
            self.record("put", version);
        }
    }
}

pub fn records(story: &str) -> Vec<Record> {
    let mut story = SHORTHANDS
        .iter()
        .fold(story.to_owned(), |story, (short, long)| {
            story.replace(short, long)
        });
    for kind in ["Job", "ReplicaSet", "StatefulSet", "DaemonSet", "Pod"] {
        story = story.replace(
            &format!("${kind}"),
            &format!("ownerReferences: [{{kind: {kind}, name: o, uid: o, controller: true}}]"),
        );
    }
    let mut teller = Teller::default();
    story
        .split([';', '\n'])
        .map(str::trim)
        .filter(|it| !it.is_empty())
        .for_each(|it| teller.tell(it));
    teller.records
}

pub fn findings(rule: &str, story: &str) -> Vec<Finding> {
    let mut judge = Judge::new(RULES.iter().copied().filter(|it| it.name == rule).collect());
    records(story).into_iter().for_each(|it| _ = judge.take(it));
    judge.look_over();
    judge.findings
}
