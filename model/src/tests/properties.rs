//! Random pods, plugin replies and faults, in any order, against what must always hold.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use fauxlet_formats::{Action, ClusterFault, DeviceRef, FaultKind, PluginFault};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::api::{Phase, Pod, Update};
use crate::resources::{count, requests};
use crate::sim::bench::{Bench, action, behaving, pod_with, with};
use crate::sim::plugins::{GPU, cdi_name, driver, registration};
use crate::sim::server::parse;
use crate::{DriverState, Input, PluginEvent};

const DEVICES: usize = 4;

#[derive(Clone, Debug)]
struct Shape {
    millicores: u32,
    gpus: u32,
    /// One of a few claims, which pods share.
    claim: Option<u8>,
    policy: &'static str,
    behavior: &'static str,
    init: Option<&'static str>,
    is_critical: bool,
    has_deadline: bool,
}

#[derive(Clone, Debug)]
enum Step {
    Create(Shape),
    Delete {
        pod: usize,
        grace: u32,
    },
    ForceDelete(usize),
    Resize {
        pod: usize,
        millicores: u32,
    },
    Exit {
        pod: usize,
        code: i32,
    },
    /// Answers so many requests and calls, beginning with this call.
    Serve(usize, usize),
    Wait(Duration),
    /// Delays need no more, since `Serve` answers late and out of order.
    Inject(Action),
    /// Ends so many faults, the oldest first.
    Heal(usize),
    StartKubelet {
        plugins_first: bool,
    },
}

fn shape() -> impl Strategy<Value = Shape> {
    let policy = prop::sample::select(&["Always", "OnFailure", "Never"][..]);
    let behavior = prop::sample::select(
        &[
            "{}",
            "{}",
            "runFor: 20s",
            "{runFor: 3s, exitCode: 1}",
            "stopAfter: 1m",
            "failProbes: liveness",
            "{pullFor: 5s, readyAfter: 5s}",
        ][..],
    );
    let init = prop::sample::select(&[None, None, Some("init"), Some("sidecar")][..]);
    let (gpus, claim) = (
        prop::sample::select(&[0, 0, 1, 2][..]),
        prop::option::weighted(0.4, 0..3u8),
    );
    let fields = (
        100..2000u32,
        gpus,
        claim,
        policy,
        behavior,
        init,
        prop::bool::weighted(0.15),
        prop::bool::weighted(0.1),
    );
    fields.prop_map(
        |(millicores, gpus, claim, policy, behavior, init, is_critical, has_deadline)| Shape {
            millicores,
            gpus,
            claim,
            policy,
            behavior,
            init,
            is_critical,
            has_deadline,
        },
    )
}

fn calm_step() -> impl Strategy<Value = Step> {
    prop_oneof![
        5 => shape().prop_map(Step::Create),
        2 => (0..9usize, 1..30u32).prop_map(|(pod, grace)| Step::Delete { pod, grace }),
        1 => (0..9usize).prop_map(Step::ForceDelete),
        2 => (0..9usize, 100..5000u32).prop_map(|(pod, millicores)| Step::Resize { pod, millicores }),
        2 => (0..9usize, 0..2).prop_map(|(pod, code)| Step::Exit { pod, code }),
        5 => (1..30usize, 0..4usize).prop_map(|(count, first)| Step::Serve(count, first)),
        3 => (1..40_000u64).prop_map(|millis| Step::Wait(Duration::from_millis(millis))),
    ]
}

fn breakage() -> impl Strategy<Value = Step> {
    let draw = |seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        // A kubelet that loses its checkpoint does book devices twice.
        let kinds = Vec::from_iter(
            FaultKind::all()
                .iter()
                .filter(|it| it.name != "checkpoint-loss" && it.takes("nodes")),
        );
        Step::Inject(rng.choice(kinds).unwrap().draw(&mut rng).unwrap())
    };
    prop_oneof![
        8 => any::<u64>().prop_map(draw),
        3 => (1..4usize).prop_map(Step::Heal),
        4 => any::<bool>().prop_map(|plugins_first| Step::StartKubelet { plugins_first }),
    ]
}

struct Run {
    bench: Bench,
    created: usize,
    /// The faults that hold.
    faults: Vec<Action>,
    /// The phase and the restart counts that the API server last showed of each pod.
    shown: BTreeMap<String, (Phase, BTreeMap<String, i32>)>,
    /// The containers that have been seen to run.
    started: BTreeSet<String>,
}

fn all_plugins() -> Vec<PluginEvent> {
    registration(&[true; DEVICES])
        .into_iter()
        .chain([driver(DriverState::Connected)])
        .collect()
}

impl Run {
    fn new() -> Self {
        let mut bench = Bench::of(|pool| {
            pool.kubelet
                .feature_gates
                .extend([("ResourceHealthStatus".to_owned(), true)])
        });
        bench.plug(all_plugins());
        Self {
            bench,
            created: 0,
            faults: Vec::new(),
            shown: BTreeMap::new(),
            started: BTreeSet::new(),
        }
    }

    fn pick(&self, index: usize) -> Option<String> {
        let pods = &self.bench.server.pods;
        pods.keys().nth(index.checked_rem(pods.len())?).cloned()
    }

    fn edit(&mut self, name: Option<String>, patch: impl FnOnce(&Value) -> Value) {
        let Some(name) = name else { return };
        let patch = patch(self.bench.server.pods.get(&name).unwrap_or(&Value::Null));
        let update = self.bench.server.edit_pod(&name, self.bench.now, &patch);
        self.bench.show(update);
    }

    fn create(&mut self, shape: &Shape) {
        self.created += 1;
        let name = format!("pod-{}", self.created);
        let mut pod = match shape.claim {
            Some(claim) => self.bench.claim_for(&name, &format!("claim-{claim}")),
            None => pod_with(json!({})),
        };
        let amounts = json!({"cpu": format!("{}m", shape.millicores), GPU: shape.gpus});
        let more = json!({"resources": {"requests": amounts, "limits": amounts}, "livenessProbe": {"periodSeconds": 10, "failureThreshold": 2}});
        crate::sim::server::merge(&mut pod["spec"]["containers"][0], &more);
        let init = shape.init.map(|kind| {
            let policy = (kind == "sidecar").then_some("Always");
            [json!({"name": kind, "image": "box:1", "restartPolicy": policy, "resources": {"requests": amounts, "limits": amounts}})]
        });
        let spec = json!({
            "restartPolicy": shape.policy,
            "initContainers": init,
            "priority": if shape.is_critical { 2_000_000_000 } else { 0 },
            "activeDeadlineSeconds": shape.has_deadline.then_some(25),
        });
        self.edit(Some(name), |_| {
            with(with(pod, json!({"spec": spec})), behaving(shape.behavior))
        });
    }

    fn take(&mut self, step: &Step) {
        match *step {
            Step::Create(ref shape) => self.create(shape),
            Step::Delete { pod, grace } => {
                let deletion = self.bench.deletion(grace);
                self.edit(self.pick(pod), |_| deletion);
            }
            Step::ForceDelete(pod) => {
                let update = self
                    .pick(pod)
                    .map(|name| self.bench.server.remove_pod(&name));
                update
                    .into_iter()
                    .for_each(|update| self.bench.show(update));
            }
            Step::Resize { pod, millicores } => self.edit(self.pick(pod), |pod| {
                let cpu = json!({"cpu": format!("{millicores}m")});
                let main = with(
                    pod["spec"]["containers"][0].clone(),
                    json!({"resources": {"requests": cpu, "limits": cpu}}),
                );
                json!({"spec": {"containers": [main]}})
            }),
            Step::Exit { pod, code } => {
                let fault = self
                    .pick(pod)
                    .map(|name| json!({"kind": "container-exit", "pod": name, "exitCode": code}));
                fault
                    .into_iter()
                    .for_each(|fault| self.bench.send(Input::Strike(action(fault))));
            }
            Step::Serve(count, first) => self.serve(count, first),
            Step::Wait(time) => self.wait(time),
            Step::Inject(ref action) => {
                self.begin(action);
                self.faults.push(action.clone());
                self.spread_faults();
            }
            Step::Heal(count) => {
                self.faults.drain(..count.min(self.faults.len()));
                self.spread_faults();
            }
            Step::StartKubelet {
                plugins_first: true,
            } => self.bench.start_kubelet(all_plugins()),
            Step::StartKubelet {
                plugins_first: false,
            } => {
                self.bench.start_kubelet([]);
                self.bench.plug(all_plugins());
            }
        }
        self.check();
    }

    fn serve(&mut self, count: usize, first: usize) {
        for _ in 0..count {
            if !(self.bench.serve_request() | self.bench.serve_call(first)) {
                return;
            }
            self.check();
        }
    }

    fn wait(&mut self, time: Duration) {
        let end = self.bench.now + time;
        loop {
            self.serve(10_000, 0);
            let goes_on = self.bench.step_towards(end);
            self.check();
            if !goes_on {
                return;
            }
        }
    }

    /// Does to the model what its host does when a fault begins.
    fn begin(&mut self, action: &Action) {
        let bench = &mut self.bench;
        match action {
            Action::Power(_) => bench.send(match action.outage() {
                Some(outage) if outage.graceful => Input::ShutDown,
                Some(_) => Input::CutPower,
                None => Input::StopKubelet,
            }),
            Action::Strike(strike) => bench.send(Input::Strike(strike.clone())),
            Action::Cluster(ClusterFault::DeleteNode) => {
                bench.server.node = None;
                bench.show(Update::Node(None));
            }
            Action::Plugin(PluginFault::DeviceUnhealthy(it) | PluginFault::DeviceRemoved(it)) => {
                let is_hit = |index| {
                    it.devices.ids.is_empty() || it.devices.ids.contains(&DeviceRef::Index(index))
                };
                let mut healthy = Vec::from_iter((0..DEVICES).map(|index| !is_hit(index)));
                healthy.retain(|healthy| *healthy || action.kind() == "device-unhealthy");
                bench.plug(registration(&healthy));
            }
            Action::Plugin(PluginFault::PluginCrash(_)) => bench.plug([
                PluginEvent::Disconnected {
                    resource: GPU.into(),
                },
                driver(DriverState::Deregistered),
            ]),
            Action::Network(_)
            | Action::Model(_)
            | Action::Plugin(_)
            | Action::Cluster(_)
            | Action::Program(_) => {}
        }
    }

    fn spread_faults(&mut self) {
        let (bench, has) = (&mut self.bench, |kind| {
            self.faults.iter().any(|it| it.kind() == kind)
        });
        bench.server.refuses = has("control-plane-stop");
        bench.plugins.fails = has("plugin-error");
        bench.holds_calls = has("plugin-delay");
        if std::mem::replace(&mut bench.is_cut_off, has("partition")) {
            bench.show(bench.server.synced());
        }
        let felt = self.faults.iter().filter_map(|action| match action {
            Action::Model(fault) => Some(fault.clone()),
            _ => None,
        });
        bench.send(Input::Faults(felt.collect()));
    }

    fn check(&mut self) {
        self.check_statuses();
        self.check_starts();
        let model = &self.bench.model;
        let Some(kubelet) = &model.kubelet else {
            return;
        };
        let cpu: i64 = kubelet
            .active()
            .map(|pod| count(&requests(pod, model.world.config.quirks), "cpu"))
            .sum();
        assert!(cpu <= 4000, "{cpu} millicores are admitted");
        let mut holders = BTreeMap::new();
        for device in model
            .holdings()
            .devices
            .into_iter()
            .filter(|device| device.pod.is_some())
        {
            assert_eq!(
                holders.insert(device.id, device.pod),
                None,
                "a device has two holders"
            );
        }
    }

    fn check_statuses(&mut self) {
        for (name, pod) in &self.bench.server.pods {
            let (phase, counts) = self.shown.entry(name.clone()).or_default();
            let status = &pod["status"];
            let new = if status["phase"].is_null() {
                Phase::Pending
            } else {
                *parse::<Phase>(&status["phase"])
            };
            assert!(
                !phase.is_terminal() || *phase == new,
                "{name} went from {phase:?} to {new:?}"
            );
            *phase = new;
            let containers =
                ["initContainerStatuses", "containerStatuses"].map(|list| status[list].as_array());
            for container in containers.into_iter().flatten().flatten() {
                let count = container["restartCount"].as_i64().unwrap() as i32;
                let before = counts.insert(container["name"].to_string(), count);
                assert!(before <= Some(count), "the restart count of {name} fell");
                assert!(
                    !new.is_terminal() || container["state"]["running"].is_null(),
                    "{name} has ended and runs"
                );
            }
        }
    }

    fn check_starts(&mut self) {
        let world = &self.bench.model.world;
        for (uid, sandbox) in world.machine.pods.iter() {
            let claims = world.disk.granted[uid].spec.resource_claims.iter();
            for claim in claims.filter_map(|claim| claim.resource_claim_name.as_ref()) {
                for run in sandbox
                    .containers
                    .iter()
                    .filter(|run| self.started.insert(run.id.to_string()))
                {
                    assert!(
                        self.bench.plugins.cdi.contains(&cdi_name(claim)),
                        "{uid}/{} started on {claim}, which is not prepared",
                        run.name
                    );
                }
            }
        }
    }

    /// Ends every fault. A kubelet that is down, or whose Node is gone, is started again.
    fn heal(&mut self) {
        self.take(&Step::Heal(usize::MAX));
        self.serve(10_000, 0);
        let bench = &mut self.bench;
        if bench.server.node.is_none()
            || bench
                .model
                .kubelet
                .as_ref()
                .is_none_or(|kubelet| kubelet.shutdown.is_some())
        {
            bench.start_kubelet([]);
        }
        bench.plug(all_plugins());
    }

    fn finish(mut self) {
        self.heal();
        self.wait(Duration::from_secs(400));
        assert!(
            self.bench.model.is_ready() && self.bench.model.is_current(),
            "the node has not settled"
        );
        assert_eq!(
            self.bench.node()["status"]["allocatable"][GPU],
            DEVICES.to_string()
        );
        for (name, pod) in &self.bench.server.pods {
            let pod = parse::<Pod>(pod);
            assert!(
                pod.metadata.deletion_timestamp.is_none(),
                "{name} was deleted and has not ended"
            );
            assert_ne!(
                pod.status.phase,
                Phase::Pending,
                "{name} is stuck: {:?}",
                pod.status
            );
        }
        for name in self.bench.server.pods.keys().cloned().collect::<Vec<_>>() {
            self.bench.delete(&name, 5);
        }
        self.wait(Duration::from_secs(10));
        let Bench {
            model,
            server,
            plugins,
            ..
        } = &self.bench;
        let holdings = model.holdings();
        assert!(
            server.pods.is_empty() && holdings.pods.is_empty(),
            "pods are left: {:?}",
            server.pods.keys()
        );
        assert!(
            holdings.claims.is_empty() && plugins.prepared.is_empty(),
            "claims are left: {:?}",
            plugins.prepared
        );
        assert!(model.world.machine.pods.is_empty() && model.world.disk.granted.is_empty());
        // No device has leaked if one pod can have them all.
        self.bench.apply(
            "last",
            pod_with(crate::sim::bench::asking(GPU, &DEVICES.to_string())),
        );
        assert_eq!(self.bench.status("last").phase, Phase::Running);
    }
}

fn run(steps: &[Step]) {
    let mut run = Run::new();
    steps.iter().for_each(|step| run.take(step));
    run.finish();
}

proptest! {
    // PROPTEST_CASES and PROPTEST_RNG_SEED ask for a longer or a different search.
    #![proptest_config(config())]

    #[test]
    fn pods_keep_the_rules(steps in prop::collection::vec(calm_step(), 1..40)) {
        run(&steps);
    }

    #[test]
    fn they_do_so_under_faults_too(steps in prop::collection::vec(prop_oneof![3 => calm_step(), 1 => breakage()], 1..50)) {
        run(&steps);
    }
}

#[expect(
    clippy::disallowed_methods,
    reason = "it sets up the test, not the model"
)]
fn config() -> ProptestConfig {
    let given = ProptestConfig::default();
    let is_set = |name| std::env::var_os(name).is_some();
    ProptestConfig {
        cases: if is_set("PROPTEST_CASES") {
            given.cases
        } else {
            80
        },
        rng_seed: if is_set("PROPTEST_RNG_SEED") {
            given.rng_seed
        } else {
            RngSeed::Fixed(7)
        },
        failure_persistence: None,
        ..given
    }
}
