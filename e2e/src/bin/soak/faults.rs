//! Random faults of every kind but those on programs, and `checkpoint-loss`, which leaks devices on a real node too.

use std::time::Duration;

use fauxlet_e2e::Fauxlet;
use fauxlet_e2e::load::node_name;
use fauxlet_formats::FaultKind;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

const PAUSE: Duration = Duration::from_secs(3);

pub struct Faults<'a> {
    fauxlet: &'a Fauxlet,
    rng: fastrand::Rng,
    nodes: usize,
    pub injected: usize,
}

impl<'a> Faults<'a> {
    pub fn new(fauxlet: &'a Fauxlet, rng: fastrand::Rng, nodes: usize) -> Self {
        Self {
            fauxlet,
            rng,
            nodes,
            injected: 0,
        }
    }

    pub async fn run(&mut self, length: Duration) {
        let end = Instant::now() + length;
        while Instant::now() < end {
            let fault = self.draw();
            let reply = self.fauxlet.post("/v1/faults", fault.clone()).await;
            // It is on a call that these plugins never get.
            if reply.status == 409 && fault["rpc"].is_string() {
                continue;
            }
            let id = reply.expect(201)["id"].as_u64().expect("an ID");
            self.injected += 1;
            if fault["kind"] == "delete-node" {
                // Only a new kubelet registers a deleted Node again.
                self.fauxlet.fault_reaches(id, "recovered").await;
                let restart = json!({"kind": "kubelet-restart", "nodes": fault["nodes"]});
                self.fauxlet.inject(restart).await;
            }
            sleep(PAUSE).await;
        }
    }

    fn draw(&mut self) -> Value {
        let kinds = Vec::from_iter(
            FaultKind::all()
                .iter()
                .filter(|it| it.name != "checkpoint-loss" && !it.takes("program")),
        );
        let kind = self.rng.choice(kinds).expect("there are kinds");
        let mut fault = json!(kind.draw(&mut self.rng).expect("a valid fault"));
        if !kind.takes("nodes") {
            fault["for"] = json!("3s");
            return fault;
        }
        let count = self.rng.usize(1..=self.nodes.div_ceil(25));
        let chosen = self.rng.choose_multiple(0..self.nodes, count);
        fault["nodes"] = chosen.into_iter().map(node_name).collect();
        if kind.takes("for") {
            // The longer ones outlast the controller manager's patience.
            fault["for"] = json!(format!("{}s", self.rng.u8(1..=70)));
        }
        fault
    }
}
