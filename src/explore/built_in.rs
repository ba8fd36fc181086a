//! The workloads that try Kubernetes itself, and what is done to them.

use std::collections::BTreeMap;
use std::path::Path;

use fauxlet_formats::{Problems, Tree, Version};
use serde::Deserialize;
use serde_json::{Value, json};

use super::plan::{Role, Unit};
use super::yaml::{flow, tree};
use crate::scenario::Scenario;

/// The places of a trial: before and after its workloads have come up, and after all has recovered.
pub const SET_UP: usize = 0;
pub const HEALED: usize = 1;
pub const LASTING: usize = 2;
/// The minor versions from which claims are in `resource.k8s.io/v1`, and budgets in `policy/v1`.
const STABLE_CLAIMS: u32 = 34;
const STABLE_BUDGETS: u32 = 21;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Library {
    scenario: Value,
    with_claims: BTreeMap<String, Value>,
    operations: BTreeMap<String, Vec<Value>>,
    workloads: BTreeMap<String, Workload>,
}

#[derive(Deserialize)]
struct Workload {
    #[serde(default)]
    since: u32,
    #[serde(default)]
    scales: Vec<u32>,
    /// The first makes the pods.
    objects: Vec<Value>,
}

impl Library {
    pub fn for_release(Version { minor, .. }: Version) -> Self {
        let text = Tree::parse(include_bytes!("workloads.yaml"));
        let json = text.and_then(|it| it.decode(|field| field.json()));
        let mut library = Self::deserialize(json.expect("valid YAML")).expect("a valid library");
        library.workloads.retain(|_, it| it.since <= minor);
        for (name, workload) in &mut library.workloads {
            workload
                .objects
                .iter_mut()
                .for_each(|it| complete(it, name, minor));
        }
        for (key, value) in library
            .with_claims
            .iter()
            .filter(|_| minor >= STABLE_CLAIMS)
        {
            library.scenario["fleet"]["pools"][0][key] = value.clone();
        }
        library
    }

    pub fn scenario(&self, out: &Path) -> Result<Scenario, Problems> {
        Scenario::of_file(tree(&self.scenario), &out.join("built-in.yaml"))
    }

    /// Few enough that each is hit by a fault now and then.
    pub fn draw_workloads(&self, rng: &mut fastrand::Rng) -> Vec<Unit> {
        let count = rng.usize(3..=7);
        let unit = |(name, workload): (&String, &Workload)| Unit {
            place: SET_UP,
            steps: vec![workload.apply()],
            role: Role::Workload,
            sort: name.clone(),
            workload: Some(name.clone()),
        };
        rng.choose_multiple(&self.workloads, count)
            .into_iter()
            .map(unit)
            .collect()
    }

    /// On one of these workloads, or on the cluster.
    pub fn draw_operation(&self, rng: &mut fastrand::Rng, among: &[&String], place: usize) -> Unit {
        let workload = rng
            .choice(among)
            .filter(|_| rng.u8(..5) < 3)
            .map(|it| (*it).clone());
        let (sort, mut steps) = match workload.as_ref().and_then(|it| self.workloads.get(it)) {
            Some(own) => own.draw_operation(rng),
            None => {
                let (name, steps) = rng.choice(&self.operations).expect("there are operations");
                let nodes = self.scenario["fleet"]["pools"][0]["count"].as_u64();
                let node = format!("node-{}", rng.u64(..nodes.unwrap_or(1)));
                let fill = |it| Tree::parse(flow(&tree(it)).replace("NODE", &node).as_bytes());
                (name.as_str(), steps.iter().flat_map(fill).collect())
            }
        };
        steps.extend(rng.bool().then(|| tree(&json!({"sleep": "1s"}))));
        Unit {
            place,
            steps,
            role: Role::Operation,
            sort: format!("{sort} {}", workload.as_deref().unwrap_or_default()),
            workload,
        }
    }
}

impl Workload {
    /// What the pods need comes before them.
    fn apply(&self) -> Tree {
        tree(&json!({"apply": Vec::from_iter(self.objects.iter().rev())}))
    }

    fn draw_operation(&self, rng: &mut fastrand::Rng) -> (&'static str, Vec<Tree>) {
        let main = &self.objects[0];
        let name = main["metadata"]["name"].as_str().unwrap_or_default();
        let kind = main["kind"].as_str().unwrap_or_default().to_lowercase();
        let target = format!("{kind}/{name}");
        let patch = |spec| tree(&json!({"patch": {"target": target, "merge": {"spec": spec}}}));
        let pods = json!({"target": "pods", "selector": format!("app={name}")});
        let delete = tree(&json!({"delete": target}));
        match (rng.u8(..8), rng.choice(&self.scales)) {
            (0..3, Some(count)) => ("scale", vec![patch(json!({"replicas": count}))]),
            (0..4, _) if kind == "job" => {
                ("edit", vec![patch(json!({"parallelism": rng.u8(1..5)}))])
            }
            (0..4, _) => {
                let template =
                    json!({"metadata": {"annotations": {"revision": rng.u8(..).to_string()}}});
                ("edit", vec![patch(json!({"template": template}))])
            }
            (4, _) => ("delete pods of", vec![tree(&json!({"delete": pods}))]),
            (7, _) => {
                let cordon = |is_on| json!({"patch": {"target": "node/${host}", "merge": {"spec": {"unschedulable": is_on}}}});
                let find = json!({"wait": {
                    "get": "pods", "selector": pods["selector"], "fields": "status.phase=Running",
                    "path": ".spec.nodeName", "exists": true, "save": "host", "within": "3s",
                }});
                let evict = json!({"evict": {"target": "pods", "fields": "spec.nodeName=${host}", "within": "3s"}});
                (
                    "drain a node of",
                    [find, cordon(true), evict, cordon(false)]
                        .iter()
                        .map(tree)
                        .collect(),
                )
            }
            (5, _) => ("delete", vec![delete]),
            _ => ("make again", vec![delete, self.apply()]),
        }
    }
}

/// Gives an object its workload's name, and what ties it to that workload's pods.
fn complete(object: &mut Value, name: &str, minor: u32) {
    let labels = json!({"app": name});
    object["metadata"] = json!({"name": name});
    if object["spec"]["template"].is_object() {
        object["spec"]["template"]["metadata"] = json!({"labels": labels});
    }
    match object["kind"].as_str().unwrap_or_default() {
        "Service" => object["spec"]["selector"] = labels,
        "Deployment" | "StatefulSet" | "DaemonSet" | "PodDisruptionBudget" => {
            object["spec"]["selector"] = json!({"matchLabels": labels});
        }
        _ => {}
    }
    if object["apiVersion"] == "policy/v1" && minor < STABLE_BUDGETS {
        object["apiVersion"] = json!("policy/v1beta1");
    }
}
