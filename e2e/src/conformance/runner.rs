//! Carries out the steps of one case on one target.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::api::Api;
use super::case::{Case, Observation};
use super::condition::Condition;
use super::diff;
use super::normalize::Normalizer;
use super::plugins::Plugins;
use super::step::Step;
use super::subject::Scope;
use super::target::Target;

const POLL: Duration = Duration::from_millis(200);
/// How long a state must last to count. A kubelet looks at its containers every second.
const QUIET: Duration = Duration::from_secs(3);
/// Longer than the 90 s in which a kubelet syncs every pod.
const WAIT_LIMIT: Duration = Duration::from_secs(100);
/// How long a state that meets its condition may take to become the recorded one.
const MATCH_LIMIT: Duration = Duration::from_secs(20);

type Conditions = BTreeMap<String, Condition>;

/// Runs a case and returns its observations. Given a `recording`, it gives each observation time to
/// become the recorded one, and fails with all those that did not.
pub async fn run(
    case: &Case,
    api: &Api,
    target: &impl Target,
    recording: Option<&[Observation]>,
) -> Result<Vec<Observation>> {
    let namespace = case.namespace();
    let scope = Scope {
        api,
        node: &target.place().node,
        namespace: &namespace,
        mirror: &format!("web-{}", target.place().node),
    };
    let mut run = Run {
        scope,
        target,
        recording,
        normalizer: Normalizer::default(),
        observations: Vec::new(),
        touches: 0,
        plugins: Plugins::new(&target.place().kubelet_root),
    };
    run.prepare().await.context("before the first step")?;
    let mut stopped = None;
    for (index, step) in case.steps(target.place())?.into_iter().enumerate() {
        if let Err(error) = run.step(step).await {
            stopped = Some(format!("step {}: {error:#}", index + 1));
            break;
        }
    }
    let problems: Vec<_> = run.mismatches().chain(stopped).collect();
    ensure!(problems.is_empty(), problems.join("\n"));
    let recorded = recording.map_or(run.observations.len(), <[_]>::len);
    ensure!(
        recorded == run.observations.len(),
        "the case has changed since it was recorded"
    );
    ensure!(recorded > 0, "the case observes nothing");
    Ok(run.observations)
}

struct Run<'a, T> {
    scope: Scope<'a>,
    target: &'a T,
    recording: Option<&'a [Observation]>,
    normalizer: Normalizer,
    observations: Vec<Observation>,
    touches: u32,
    plugins: Plugins,
}

impl<T: Target> Run<'_, T> {
    /// Makes the namespace, and waits until pods can be created in it and run on the node.
    async fn prepare(&mut self) -> Result<()> {
        let Scope { api, namespace, .. } = self.scope;
        api.apply(
            "",
            &json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}),
        )
        .await?;
        let needs = [
            ("serviceaccount/default", Condition::Exists),
            ("configmap/kube-root-ca.crt", Condition::Exists),
            ("node", Condition::Ready),
        ];
        self.wait(
            &needs
                .map(|(subject, condition)| (subject.to_owned(), condition))
                .into(),
        )
        .await?;
        let address = &api.get(self.scope.key("node"))?["status"]["addresses"][0]["address"];
        self.normalizer = Normalizer::new(
            self.target.place(),
            namespace,
            address.as_str().unwrap_or_default(),
        );
        Ok(())
    }

    async fn step(&mut self, step: Step) -> Result<()> {
        let scope = self.scope;
        let api = scope.api;
        match step {
            Step::Pod(pod) => api.apply(scope.namespace, &pod.manifest(scope.node)).await,
            Step::Claim(claim) => api.apply(scope.namespace, &claim.manifest()).await,
            Step::Volume(volume) => {
                let claim = format!("persistentvolumeclaim/{}", volume.name);
                for object in volume.manifests(scope.namespace) {
                    api.apply(scope.namespace, &object).await?;
                }
                let bound = Condition::Has(json!({"status": {"phase": "Bound"}}));
                self.wait(&[(claim, bound)].into()).await
            }
            Step::Attach => {
                self.wait(&[("unattached".to_owned(), Condition::Exists)].into())
                    .await?;
                let name = scope.view("unattached")?["metadata"]["name"].take();
                let object = format!("volumeattachment/{}", name.as_str().unwrap_or_default());
                let status = json!({"status": {"attached": true, "attachmentMetadata": {"device": "/dev/sdb"}}});
                api.patch(scope.key(&object), Some("status"), &status)
                    .await?;
                self.wait(&[(object, Condition::Has(status))].into()).await
            }
            Step::Apply(object) => api.apply(scope.namespace, &object).await,
            Step::Patch {
                object,
                subresource,
                with,
            } => {
                api.patch(scope.key(&object), subresource.as_deref(), &with)
                    .await
            }
            Step::Touch(object) => {
                self.touches += 1;
                let patch = json!({"metadata": {"annotations": {"example.com/touches": self.touches.to_string()}}});
                api.patch(scope.key(&object), None, &patch).await
            }
            Step::Delete(object) => api.delete(scope.key(&object), None).await,
            Step::DeleteWithin { object, seconds } => {
                api.delete(scope.key(&object), Some(seconds)).await
            }
            Step::Wait(conditions) => self.wait(&conditions).await,
            Step::Observe(conditions) => self.observe(&conditions).await,
            Step::Sleep(seconds) => {
                sleep(Duration::from_secs(seconds)).await;
                Ok(())
            }
            Step::DevicePlugin(script) => self.plugins.set_device_plugin(script).await,
            Step::DraDriver(script) => self.plugins.set_dra_driver(script, scope).await,
            Step::CsiDriver(script) => self.plugins.set_csi_driver(script, scope.namespace),
            Step::StopPlugin(name) => self.plugins.stop(&name),
            Step::Run(command) => self.plugins.run(&command),
            Step::Begin(outage) => self.target.begin(outage).await,
            Step::End(outage) => self.target.end(outage).await,
            Step::RestartKubelet => self.target.restart_kubelet().await,
            Step::Reboot => self.target.reboot().await,
        }
    }

    async fn view(&self, subject: &str) -> Result<Value> {
        match self.plugins.view(subject, self.scope.namespace).await? {
            Some(view) => Ok(view),
            None => self.scope.view(subject),
        }
    }

    async fn wait(&self, conditions: &Conditions) -> Result<()> {
        let deadline = Instant::now() + WAIT_LIMIT;
        for (subject, condition) in conditions {
            loop {
                let view = self.view(subject).await?;
                if condition.holds(&view) {
                    break;
                }
                ensure!(
                    Instant::now() < deadline,
                    "{subject} never became {condition:?}; it is {view}"
                );
                sleep(POLL).await;
            }
        }
        Ok(())
    }

    async fn observe(&mut self, conditions: &Conditions) -> Result<()> {
        let expected = self
            .recording
            .and_then(|recording| recording.get(self.observations.len()));
        self.wait(conditions).await?;
        let start = Instant::now();
        let (mut last_views, mut seen, mut since) = (Observation::new(), Observation::new(), start);
        loop {
            let mut views = Observation::new();
            for subject in conditions.keys() {
                views.insert(subject.clone(), self.view(subject).await?);
            }
            if views != last_views {
                // On a copy, so that states on the way use up no numbers.
                let normal = self.normalizer.clone().normalize(&views);
                if normal != seen {
                    (seen, since) = (normal, Instant::now());
                }
                last_views = views;
            }
            let met = conditions
                .values()
                .zip(last_views.values())
                .all(|(condition, view)| condition.holds(view));
            let done = match expected {
                Some(expected) if *expected != seen => start.elapsed() > MATCH_LIMIT,
                _ => met && since.elapsed() >= QUIET,
            };
            if done {
                self.observations
                    .push(self.normalizer.normalize(&last_views));
                return Ok(());
            }
            ensure!(
                start.elapsed() < WAIT_LIMIT,
                "the state did not last; now it is {}",
                json!(seen)
            );
            sleep(POLL).await;
        }
    }

    fn mismatches(&self) -> impl Iterator<Item = String> {
        let pairs = self
            .recording
            .unwrap_or_default()
            .iter()
            .zip(&self.observations);
        pairs
            .enumerate()
            .filter(|(_, (recorded, seen))| recorded != seen)
            .map(|(index, (recorded, seen))| {
                let differences = diff::describe(&json!(recorded), &json!(seen));
                format!(
                    "observation {} (- recorded, + seen):\n{differences}",
                    index + 1
                )
            })
    }
}
