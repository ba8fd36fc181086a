//! A steady flow of pods of several kinds, through the real scheduler.

use std::time::Duration;

use fauxlet_e2e::{Fauxlet, Objects, eventually, pod};
use k8s_openapi::api::core::v1::Pod;
use kube::api::DeleteParams;
use serde_json::{Value, json};
use tokio::time::{Instant, interval};

use crate::{DRIVER, RESOURCE};

/// How long each pod is left alone. There are two for each node at any time.
const LIFE: Duration = Duration::from_secs(20);
const TEMPLATE: &str = "one-device";

pub struct Churn {
    objects: Objects,
    pods: kube::Api<Pod>,
    rng: fastrand::Rng,
    population: usize,
    pub created: usize,
}

impl Churn {
    pub async fn new(fauxlet: &Fauxlet, rng: fastrand::Rng, nodes: usize) -> Self {
        let objects = Objects::new(fauxlet.client());
        let request = json!({"name": "device", "exactly": {"deviceClassName": DRIVER}});
        let template = json!({
            "apiVersion": "resource.k8s.io/v1",
            "kind": "ResourceClaimTemplate",
            "metadata": {"name": TEMPLATE},
            "spec": {"spec": {"devices": {"requests": [request]}}},
        });
        objects.apply(template).await;
        Self {
            objects,
            pods: kube::Api::namespaced(fauxlet.client(), "default"),
            rng,
            population: 2 * nodes,
            created: 0,
        }
    }

    pub async fn run(&mut self, length: Duration) {
        let end = Instant::now() + length;
        let mut ticks = interval(LIFE.div_f64(self.population as f64));
        while Instant::now() < end {
            ticks.tick().await;
            let pod = pod(&format!("pod-{}", self.created), self.draw());
            // A fault may have stopped the API server.
            eventually("a pod to be created", || self.objects.try_apply(&pod)).await;
            if let Some(oldest) = self.created.checked_sub(self.population) {
                eventually("a pod to be deleted", || self.delete(oldest)).await;
            }
            self.created += 1;
        }
    }

    fn draw(&mut self) -> Value {
        let gpus = json!({"limits": {RESOURCE: self.rng.u8(1..=4)}});
        let claim = json!({"name": "device", "resourceClaimTemplateName": TEMPLATE});
        let mut pod = match self.rng.u8(..3) {
            0 => json!({"container": {}, "spec": {}}),
            1 => json!({"container": {"resources": gpus}, "spec": {}}),
            _ => json!({
                "container": {"resources": {"claims": [{"name": "device"}]}},
                "spec": {"resourceClaims": [claim]},
            }),
        };
        // Some end, and some end over and over.
        let fate = self.rng.u8(..10);
        if fate < 3 {
            pod["container"]["command"] = json!(["sleep", "3"]);
            pod["spec"]["restartPolicy"] = json!(if fate == 0 { "Always" } else { "Never" });
        }
        pod
    }

    async fn delete(&self, index: usize) -> anyhow::Result<()> {
        let name = format!("pod-{index}");
        match self.pods.delete(&name, &DeleteParams::default()).await {
            Err(kube::Error::Api(refusal)) if refusal.code == 404 => Ok(()),
            deleted => Ok(deleted.map(drop)?),
        }
    }
}
