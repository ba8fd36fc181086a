//! Random faults of every kind but `checkpoint-loss`, which leaks devices on a real node too.

use std::time::Duration;

use fauxlet_e2e::Fauxlet;
use fauxlet_e2e::load::node_name;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::{DEVICES, DRIVER, RESOURCE};

const PAUSE: Duration = Duration::from_secs(5);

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
            let id = self.fauxlet.inject(fault.clone()).await;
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

    fn one_of<T, const N: usize>(&mut self, choices: [T; N]) -> T {
        self.rng.choice(choices).expect("there are choices")
    }

    fn draw(&mut self) -> Value {
        let graceful = self.rng.bool();
        let plugin = self.one_of([("resource", RESOURCE), ("driver", DRIVER)]);
        let rpc = match plugin.0 {
            "resource" => self.one_of(["Allocate", "ListAndWatch"]),
            _ => self.one_of(["NodePrepareResources", "NodeUnprepareResources"]),
        };
        let condition = self.one_of(["MemoryPressure", "DiskPressure", "PIDPressure", "Ready"]);
        let component = self.one_of(["etcd", "apiServer", "scheduler", "controllerManager"]);
        let mut fault = self.one_of([
            json!({"kind": "reboot", "graceful": graceful}),
            json!({"kind": "power-off", "graceful": graceful}),
            json!({"kind": "kubelet-restart"}),
            json!({"kind": "kubelet-stop"}),
            json!({"kind": "partition"}),
            json!({"kind": "api-delay", "delay": "100ms..2s"}),
            json!({"kind": "delete-node"}),
            json!({"kind": "condition", "type": condition}),
            json!({"kind": "device-unhealthy", plugin.0: plugin.1, "devices": [0, 1]}),
            json!({"kind": "device-removed", plugin.0: plugin.1, "devices": [0, DEVICES - 1]}),
            json!({"kind": "plugin-crash", plugin.0: plugin.1}),
            json!({"kind": "plugin-error", plugin.0: plugin.1, "rpc": rpc}),
            json!({"kind": "plugin-delay", plugin.0: plugin.1, "rpc": rpc}),
            json!({"kind": "container-exit"}),
            json!({"kind": "image-pull-error"}),
            json!({"kind": "sandbox-error"}),
            json!({"kind": "control-plane-stop", "component": component, "for": "3s"}),
        ]);
        if fault["kind"] == "control-plane-stop" {
            return fault;
        }
        let count = self.rng.usize(1..=self.nodes.div_ceil(25));
        let chosen = self.rng.choose_multiple(0..self.nodes, count);
        fault["nodes"] = chosen.into_iter().map(node_name).collect();
        if fault["kind"] != "delete-node" && fault["kind"] != "container-exit" {
            // The longer ones outlast the controller manager's patience.
            fault["for"] = json!(format!("{}s", self.rng.u8(1..=70)));
        }
        fault
    }
}
