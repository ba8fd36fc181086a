//! Where and when a fault strikes.

use std::collections::BTreeSet;

use futures::FutureExt;
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::lab::*;

pub fn pools() -> Vec<Value> {
    vec![
        json!({"name": "many", "count": 20}),
        json!({"name": "timed", "count": 3}),
        json!({"name": "spared", "count": 2}),
        json!({"name": "zoned", "count": 6, "labels": {"zone": ["a", "b"]}}),
    ]
}

pub async fn check(lab: &Lab) {
    together([
        a_seed_repeats_a_choice(lab).boxed_local(),
        a_selector_goes_by_the_present_labels(lab).boxed_local(),
        each_node_has_its_turn(lab).boxed_local(),
        healing_spares_the_later_turns(lab).boxed_local(),
    ])
    .await;
}

/// The nodes that the API server shows with this condition.
async fn marked(lab: &Lab, kind: &str) -> BTreeSet<String> {
    let mut nodes = lab.objects.list("node").await;
    nodes.retain(|node| condition(node, kind)["status"] == "True");
    nodes
        .iter()
        .map(|node| node["metadata"]["name"].to_string())
        .collect()
}

async fn a_seed_repeats_a_choice(lab: &Lab) {
    let mut choices = Vec::new();
    for seed in [7, 7, 8] {
        let fault = json!({"kind": "condition", "type": "Chosen", "pool": "many", "percent": 25, "seed": seed});
        let id = lab.fauxlet.inject(fault).await;
        let fault = lab.fauxlet.fault_reaches(id, "active").await;
        let chosen = marked(lab, "Chosen").await;
        assert_eq!(chosen.len(), 5);
        assert_eq!(
            chosen,
            items(&fault["nodes"]).map(Value::to_string).collect()
        );
        lab.fauxlet.heal(id).await;
        lab.fauxlet.fault_reaches(id, "recovered").await;
        assert_eq!(marked(lab, "Chosen").await, BTreeSet::new());
        choices.push(chosen);
    }
    assert_eq!(choices[0], choices[1]);
    assert_ne!(choices[0], choices[2]);
}

async fn a_selector_goes_by_the_present_labels(lab: &Lab) {
    let label = json!({"metadata": {"labels": {"zone": "b"}}});
    lab.objects.patch("node", "zoned-0", label).await;
    // The node has seen that label by the time that it has made a later write.
    lab.node("zoned-0")
        .begin(json!({"kind": "condition", "type": "Marker"}))
        .await;
    let mut fault = json!({"kind": "condition", "type": "Zoned", "selector": "zone in (a)"});
    let zone = BTreeSet::from(["zoned-2", "zoned-4"].map(|name| json!(name).to_string()));
    for count in [1, 2] {
        fault["count"] = json!(count);
        let id = lab.fauxlet.inject(fault.clone()).await;
        lab.fauxlet.fault_reaches(id, "active").await;
        let chosen = marked(lab, "Zoned").await;
        assert!(
            chosen.len() == count && chosen.is_subset(&zone),
            "{chosen:?}"
        );
    }
    fault["count"] = json!(3);
    let problem = lab.fauxlet.post("/v1/faults", fault).await.expect(409);
    assert_eq!(problem["field"], "count");
}

/// Only lower bounds are asserted, since a busy machine may be late.
async fn each_node_has_its_turn(lab: &Lab) {
    let time = |text: &Value| {
        text.as_str()
            .unwrap()
            .parse::<Timestamp>()
            .unwrap()
            .as_second()
    };
    let fault = json!({
        "kind": "condition", "type": "Timed", "pool": "timed",
        "after": "2s", "stagger": "2s", "for": "3s",
    });
    let id = lab.fauxlet.inject(fault).await;
    let fault = lab.fauxlet.fault_reaches(id, "recovered").await;
    assert_eq!(fault["nodes"], json!(["timed-0", "timed-1", "timed-2"]));
    for (turn, start) in items(&fault["progress"]).zip([2, 4, 6]) {
        let start = time(&fault["createdAt"]) + start;
        assert!(time(&turn["activeAt"]) >= start, "{fault:#}");
        let node = lab.node(turn["target"].as_str().unwrap()).object().await;
        let ended = condition(&node, "Timed");
        assert_eq!(ended["status"], "False");
        assert!(
            time(&ended["lastTransitionTime"]) >= start + 3,
            "{ended} {fault:#}"
        );
    }
}

async fn healing_spares_the_later_turns(lab: &Lab) {
    let fault = json!({"kind": "condition", "type": "Cut", "pool": "spared", "stagger": "1h"});
    let id = lab.fauxlet.inject(fault).await;
    let (first, second) = (lab.node("spared-0"), lab.node("spared-1"));
    first
        .until(|node| condition(node, "Cut")["status"] == "True")
        .await;
    assert_eq!(first.state_of(id).await, "pending");
    assert_eq!(condition(&first.end(id).await, "Cut")["status"], "False");
    assert!(condition(&second.object().await, "Cut").is_null());
}
