//! What `explore` asks of a case beyond its verdict.

use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::Fault;
use fauxlet_history::kind_name;
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep};

use super::observed::Sent;
use super::stage::Stage;

const PULSE: Duration = Duration::from_millis(500);
/// Rules allow two watches to be this far apart, so a slower answer makes them unsafe.
const TOO_SLOW: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Probe {
    /// A control plane starts only with one of these, since that takes a core.
    pub starts: Arc<Semaphore>,
    /// The steps that are passed over if they fail.
    pub optional: Vec<usize>,
    /// Faults, each with its repair, to be tried against the fleet at the end.
    pub draws: Vec<Vec<Fault>>,
}

impl Stage<'_> {
    /// Times the API server and this process for as long as it is polled.
    pub async fn feel_pulse<T>(&self) -> T {
        loop {
            let began = Instant::now();
            sleep(PULSE).await;
            let _ = self.api.get::<Value>("/api/v1/namespaces/default").await;
            if began.elapsed() > PULSE + TOO_SLOW && !self.lacks_api_server() {
                self.observed.lock().was_slow = true;
            }
        }
    }

    pub async fn observe(&self, probe: &Probe) {
        let mut requests = Vec::new();
        let mut kinds = None;
        for program in self.fleet.programs() {
            if program.component.is_none() && kinds.is_none() {
                kinds = self.api.discover().await.ok();
            }
            requests.extend(program.gate.log().into_iter().map(|(time, request)| {
                let plural = request.objects.split('/').next().unwrap_or_default();
                let mut all = kinds.iter().flatten().map(|it| &it.resource);
                let kind = all.find(|it| it.plural == plural && it.group == request.group);
                Sent {
                    program: program.name.clone(),
                    is_component: program.component.is_some(),
                    time,
                    kind: kind.map_or(String::new(), |it| kind_name(&it.api_version, &it.kind)),
                    request,
                }
            }));
        }
        let mut fitting = Vec::new();
        for faults in &probe.draws {
            let Some(first) = faults.first() else {
                continue;
            };
            if let Ok(nodes) = self.fleet.fit(first, first.seed.unwrap_or(0)).await {
                // One that recurs chooses anew in each round.
                let settle = |fault: &Fault| match fault.every {
                    Some(_) => fault.clone(),
                    None => Fault {
                        nodes: nodes.iter().map(ToString::to_string).collect(),
                        selector: None,
                        count: None,
                        percent: None,
                        by: None,
                        seed: fault.seed.filter(|_| fault.action.device_count().is_some()),
                        ..fault.clone()
                    },
                };
                fitting.push(faults.iter().map(settle).collect());
            }
        }
        let mut observed = self.observed.lock();
        (observed.requests, observed.fitting) = (requests, fitting);
    }
}
