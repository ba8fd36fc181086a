//! Joins a model to a server and plugins, and jumps from one deadline to the next.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::{Fault, Pool, Quantity, Quirks, Version};
use serde_json::{Value, json};

use super::plugins::{DRIVER, Plugins};
use super::server::{Server, merge, parse};
use crate::api::{Pod, PodStatus, Request, Time, Update};
use crate::{Call, Config, Effect, Input, Model, Origin, PluginEvent};

const CLUSTER: Version = Version {
    minor: 34,
    patch: Some(3),
};
/// More steps than this without a pause mean that the model never comes to rest.
const MAX_STEPS: usize = 100_000;

pub struct Bench {
    pub now: Time,
    pub model: Model,
    pub server: Server,
    pub plugins: Plugins,
    pub is_cut_off: bool,
    /// What the kubelet has sent and has no answer to yet.
    pub requests: VecDeque<Request>,
    pub calls: Vec<(u64, Call)>,
    /// Keeps calls from being answered.
    pub holds_calls: bool,
    config: Config,
}

/// A pod's spec with one container `main`, changed by `container`.
pub fn pod_with(container: Value) -> Value {
    let mut main = json!({"name": "main", "image": "box:1"});
    merge(&mut main, &container);
    json!({"spec": {"containers": [main]}})
}

pub fn asking(resource: &str, amount: &str) -> Value {
    json!({"resources": {"requests": {resource: amount}, "limits": {resource: amount}}})
}

pub fn with(mut base: Value, more: Value) -> Value {
    merge(&mut base, &more);
    base
}

pub fn behaving(behavior: &str) -> Value {
    json!({"metadata": {"annotations": {"fauxlet.dev/behavior": behavior}}})
}

/// A fault of one group, as users write it.
pub fn action<T: serde::de::DeserializeOwned>(mut fault: Value) -> T {
    fault["count"] = json!(1);
    let fault = Fault::parse(fault.to_string().as_bytes()).unwrap();
    serde_json::from_value(json!(fault.action)).unwrap()
}

/// The settings of a node with four CPUs, after a change to its pool.
pub fn config(change: impl FnOnce(&mut Pool)) -> Config {
    let mut pool = Pool::named("node");
    pool.capacity.insert("cpu".into(), Quantity::from_units(4));
    change(&mut pool);
    let kubelet = &pool.kubelet;
    Config {
        name: "node-0".into(),
        index: 0,
        fleet: "default".into(),
        player: Arc::default(),
        provider_prefix: None,
        behaviors: Arc::new([]),
        version: kubelet.version.unwrap_or(CLUSTER),
        quirks: Quirks::select(
            kubelet.version,
            CLUSTER,
            &kubelet.feature_gates,
            &kubelet.quirks,
        ),
        pool: Arc::new(pool),
        taint: false,
        internal_ip: true,
        endpoint: None,
        origin: Origin::New,
        generation: 0,
        adopted: None,
        addresses: Arc::default(),
        seed: 1,
        name_prefix: Arc::default(),
    }
}

impl Default for Bench {
    fn default() -> Self {
        Self::new()
    }
}

impl Bench {
    /// A running node with four CPUs.
    pub fn new() -> Self {
        Self::of(|_| {})
    }

    pub fn of(change: impl FnOnce(&mut Pool)) -> Self {
        let config = config(change);
        let mut bench = Self {
            now: Time::from_unix(Duration::from_secs(1_800_000_000)),
            model: Model::new(config.clone()),
            server: Server::default(),
            plugins: Plugins::default(),
            is_cut_off: false,
            requests: VecDeque::new(),
            calls: Vec::new(),
            holds_calls: false,
            config,
        };
        bench.start_kubelet([]);
        bench.settle();
        bench
    }

    /// Gives one input, and answers nothing yet.
    pub fn send(&mut self, input: Input) {
        if matches!(
            input,
            Input::StartKubelet | Input::StopKubelet | Input::CutPower
        ) {
            self.requests.clear();
            self.calls.clear();
        }
        if matches!(input, Input::CutPower) {
            self.plugins.cdi.clear();
        }
        self.model.handle(self.now, input);
        for effect in self.model.take_effects() {
            match effect {
                Effect::Api(request) => self.requests.push_back(request),
                Effect::Call { id, call } => self.calls.push((id, call)),
                Effect::Save(_) | Effect::SaveMount(_) | Effect::Run(_) | Effect::Note { .. } => {}
            }
        }
    }

    /// Shows the kubelet a change in the cluster, if it can see.
    pub fn show(&mut self, update: Update) {
        if !self.is_cut_off {
            self.send(Input::Api(update));
        }
    }

    pub fn plug(&mut self, events: impl IntoIterator<Item = PluginEvent>) {
        events
            .into_iter()
            .for_each(|event| self.send(Input::Plugin(event)));
    }

    /// Starts a kubelet, to which the `first` plugins come before its pods.
    pub fn start_kubelet(&mut self, first: impl IntoIterator<Item = PluginEvent>) {
        self.send(Input::StartKubelet);
        self.plug(first);
        self.show(self.server.synced());
    }

    /// Starts fauxlet again on the same folder: only the files and the cluster remain.
    pub fn resume(&mut self, first: impl IntoIterator<Item = PluginEvent>) {
        let mut model = Model::new(Config {
            origin: Origin::Resumed,
            addresses: Arc::default(),
            ..self.config.clone()
        });
        std::mem::swap(model.disk(), self.model.disk());
        model.disk().granted.clear();
        self.model = model;
        self.start_kubelet(first);
    }

    pub fn serve_request(&mut self) -> bool {
        let Some(request) = self.requests.pop_front() else {
            return false;
        };
        for update in self.server.serve(self.now, request, !self.is_cut_off) {
            self.send(Input::Api(update));
        }
        true
    }

    pub fn serve_call(&mut self, index: usize) -> bool {
        if self.holds_calls || self.calls.is_empty() {
            return false;
        }
        let (id, call) = self.calls.remove(index % self.calls.len());
        let result = self.plugins.answer(call);
        self.send(Input::Reply { id, result });
        true
    }

    /// Answers everything, without letting time pass.
    pub fn settle(&mut self) {
        let steps = (0..MAX_STEPS)
            .take_while(|_| self.serve_request() || self.serve_call(0))
            .count();
        assert!(steps < MAX_STEPS, "the model never stops asking");
    }

    /// Moves to the next deadline, or to `end` if that is earlier, and says whether there is more to go.
    pub fn step_towards(&mut self, end: Time) -> bool {
        let deadline = self.model.deadline().filter(|deadline| *deadline <= end);
        assert!(
            deadline.is_none_or(|deadline| deadline > self.now),
            "a deadline that has passed would spin the host"
        );
        self.now = deadline.unwrap_or(end);
        self.send(Input::Tick);
        deadline.is_some()
    }

    pub fn wait(&mut self, seconds: f64) {
        let end = self.now + Duration::from_secs_f64(seconds);
        self.settle();
        while self.step_towards(end) {
            self.settle();
        }
    }

    /// Creates or changes a pod, and lets the kubelet act on it.
    pub fn apply(&mut self, name: &str, patch: Value) {
        let update = self.server.edit_pod(name, self.now, &patch);
        self.show(update);
        self.settle();
    }

    pub fn deletion(&self, grace: u32) -> Value {
        json!({"metadata": {"deletionTimestamp": self.now, "deletionGracePeriodSeconds": grace}})
    }

    pub fn delete(&mut self, name: &str, grace: u32) {
        self.apply(name, self.deletion(grace));
    }

    pub fn set_faults(&mut self, faults: impl IntoIterator<Item = Value>) {
        self.send(Input::Faults(faults.into_iter().map(action).collect()));
        self.settle();
    }

    /// Makes the claim, or reserves it for one more pod, and returns a pod that uses it.
    pub fn claim_for(&mut self, pod: &str, claim: &str) -> Value {
        let new = json!({
            "metadata": {"uid": claim},
            "status": {"allocation": {"devices": {"results": [{"driver": DRIVER}]}}, "reservedFor": []},
        });
        let object = self.server.objects.entry(claim.to_owned()).or_insert(new);
        object["status"]["reservedFor"]
            .as_array_mut()
            .unwrap()
            .push(json!({"uid": pod}));
        let user = pod_with(json!({"resources": {"claims": [{"name": "gpu"}]}}));
        with(
            user,
            json!({"spec": {"resourceClaims": [{"name": "gpu", "resourceClaimName": claim}]}}),
        )
    }

    pub fn status(&self, pod: &str) -> PodStatus {
        parse::<Pod>(&self.server.pods[pod]).status.clone()
    }

    /// The status of the pod's first container, as JSON.
    pub fn main(&self, pod: &str) -> &Value {
        &self.server.pods[pod]["status"]["containerStatuses"][0]
    }

    pub fn node(&self) -> &Value {
        self.server.node.as_ref().expect("a Node")
    }

    pub fn has_event(&self, reason: &str) -> bool {
        self.server
            .events
            .iter()
            .any(|event| event.reason == reason)
    }
}
