//! A cluster to break, and one node of it.

use std::panic::{AssertUnwindSafe, resume_unwind};

use anyhow::{Context, ensure};
use fauxlet_e2e::{Fauxlet, Objects, eventually, go_program, pod};
use futures::FutureExt;
use futures::future::{LocalBoxFuture, join_all};
use serde_json::{Value, json};

pub use fauxlet_e2e::{condition, is_ready, items};

/// The resource of the device plugins, built in or not.
pub const GPU: &str = "nvidia.com/gpu";
/// The name of the DRA drivers, built in or not, and of their class.
pub const DRIVER: &str = "gpu.example.com";

/// An entry of `devicePlugins` with four devices, on the libraries that vendors use.
pub fn go_device_plugin() -> Value {
    let (program, dir) = (go_program("device-plugin"), "{root}/device-plugins");
    json!({"command": [program, "-dir", dir, "-resource", GPU]})
}

/// The same for `draDrivers`. It brings no class.
pub fn go_driver() -> Value {
    json!({"command": [
        go_program("dra-driver"), "-driver-name", DRIVER, "-node-name", "{node}",
        "-kubelet-root", "{root}", "-cdi-dir", "{cdi}", "-kubeconfig", "{kubeconfig}",
    ]})
}

/// Runs checks at once. Each runs to its end, so that one failure hides no other.
pub async fn together<const N: usize>(checks: [LocalBoxFuture<'_, ()>; N]) {
    let outcomes = join_all(checks.map(|check| AssertUnwindSafe(check).catch_unwind())).await;
    if let Some(panic) = outcomes.into_iter().find_map(Result::err) {
        resume_unwind(panic);
    }
}

pub fn has_taint(node: &Value, key: &str, effect: &str) -> bool {
    items(&node["spec"]["taints"]).any(|taint| taint["key"] == key && taint["effect"] == effect)
}

/// The status of a pod's first container.
pub fn container(pod: &Value) -> &Value {
    &pod["status"]["containerStatuses"][0]
}

#[track_caller]
pub fn assert_says(text: &Value, part: &str) {
    let has_it = text.as_str().is_some_and(|text| text.contains(part));
    assert!(has_it, "{text} lacks {part:?}");
}

/// A pod's identity, phase and address, and the run of its container.
pub fn essence(pod: &Value) -> Value {
    let (status, main) = (&pod["status"], container(pod));
    let run = [&main["containerID"], &main["restartCount"], &main["state"]];
    json!([
        pod["metadata"]["uid"],
        status["phase"],
        status["podIP"],
        run
    ])
}

/// Asserts that a pod still runs the container that it ran, at the same address.
#[track_caller]
pub fn assert_undisturbed(before: &Value, after: &Value) {
    assert_eq!(essence(before), essence(after), "{after:#}");
}

/// The fields of a pod with this behavior.
pub fn behaving(behavior: &str) -> Value {
    json!({"metadata": {"annotations": {"fauxlet.dev/behavior": behavior}}})
}

/// The fields of a pod that takes one device of a device plugin.
pub fn with_gpu() -> Value {
    json!({"container": {"resources": {"limits": {GPU: 1}}}})
}

/// The fields of a pod that takes one device of a DRA driver, by [`claim_template`].
pub fn with_claim() -> Value {
    json!({
        "spec": {"resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": "gpu"}]},
        "container": {"resources": {"claims": [{"name": "gpu"}]}},
    })
}

pub fn claim_template() -> Value {
    let request = json!({"name": "gpu", "exactly": {"deviceClassName": DRIVER}});
    json!({
        "apiVersion": "resource.k8s.io/v1",
        "kind": "ResourceClaimTemplate",
        "metadata": {"name": "gpu"},
        "spec": {"spec": {"devices": {"requests": [request]}}},
    })
}

pub struct Lab {
    pub fauxlet: Fauxlet,
    pub objects: Objects,
}

impl Lab {
    pub async fn up(fleet: Value) -> Self {
        Self::of(Fauxlet::up(&fleet.to_string()).await).await
    }

    pub async fn of(fauxlet: Fauxlet) -> Self {
        let objects = Objects::new(fauxlet.client());
        objects.apply(claim_template()).await;
        Self { fauxlet, objects }
    }

    /// Stops a component of the control plane.
    pub async fn stop(&self, component: &str) -> u64 {
        let fault = json!({"kind": "control-plane-stop", "component": component});
        let id = self.fauxlet.inject(fault).await;
        self.fauxlet.fault_reaches(id, "active").await;
        id
    }

    /// Ends that, and waits until the fault says that the component serves.
    pub async fn start_again(&self, id: u64) {
        self.fauxlet.heal(id).await;
        let fault = self.fauxlet.fault_reaches(id, "recovered").await;
        assert!(fault["progress"][0]["error"].is_null(), "{fault:#}");
    }

    pub fn node(&self, name: &str) -> Node<'_> {
        Node {
            fauxlet: &self.fauxlet,
            objects: &self.objects,
            name: name.to_owned(),
        }
    }
}

/// One node. Its pods are given by short names, which it prefixes with its own.
pub struct Node<'a> {
    pub fauxlet: &'a Fauxlet,
    pub objects: &'a Objects,
    pub name: String,
}

impl Node<'_> {
    pub async fn add(&self, mut fault: Value) -> u64 {
        fault["nodes"] = json!([self.name]);
        self.fauxlet.inject(fault).await
    }

    /// Adds a fault, and waits until it says that it has taken hold.
    pub async fn begin(&self, fault: Value) -> u64 {
        let id = self.add(fault).await;
        self.fauxlet.fault_reaches(id, "active").await;
        id
    }

    /// Ends a fault, waits until it says that the node has recovered, and holds it to its word.
    pub async fn end(&self, id: u64) -> Value {
        self.fauxlet.heal(id).await;
        self.recovered(id).await
    }

    /// [`Self::begin`] and [`Self::end`], for a fault that ends by itself.
    pub async fn undergo(&self, fault: Value) -> Value {
        self.recovered(self.add(fault).await).await
    }

    async fn recovered(&self, id: u64) -> Value {
        let fault = self.fauxlet.fault_reaches(id, "recovered").await;
        let node = self.object().await;
        assert!(is_ready(&node), "{fault} is over, but: {node:#}");
        node
    }

    pub async fn state_of(&self, id: u64) -> Value {
        self.fauxlet.get(&format!("/v1/faults/{id}")).await.json["state"].take()
    }

    /// Makes every write slow, so that a state which does not wait for one is caught out.
    pub async fn slow_down(&self) {
        self.begin(json!({"kind": "api-delay", "delay": "400ms"}))
            .await;
    }

    /// The Node.
    pub async fn object(&self) -> Value {
        self.objects.get("node", &self.name).await
    }

    pub async fn until(&self, test: impl Fn(&Value) -> bool) -> Value {
        self.objects.until("node", &self.name, test).await
    }

    /// What fauxlet shows of it.
    pub async fn report(&self) -> Value {
        let path = format!("/v1/nodes/{}", self.name);
        self.fauxlet.get(&path).await.expect(200)
    }

    pub async fn calls(&self, rpc: &str) -> u64 {
        self.report().await["callCounts"][rpc].as_u64().unwrap_or(0)
    }

    /// Waits for a call that is under way.
    pub async fn open_call(&self, rpc: &str) {
        eventually(&format!("an open {rpc} on {}", self.name), || async {
            let calls = self.report().await["calls"].take();
            let is_it = |call: &Value| call["rpc"] == rpc && call["open"] == true;
            ensure!(items(&calls).any(is_it), "{calls:#}");
            Ok(())
        })
        .await;
    }

    /// The ID of the device plugin's device that a pod holds.
    pub async fn device_of(&self, pod: &str) -> Value {
        let holder = format!("default/{}", self.pod_name(pod));
        let devices = self.report().await["devices"].take();
        let held = items(&devices).find(|device| device["pod"] == holder);
        held.map(|device| device["id"].clone()).unwrap_or_default()
    }

    /// The capacity and the allocatable of [`GPU`].
    pub async fn gpus(&self) -> (u32, u32) {
        let status = self.object().await["status"].take();
        let count = |list: &str| {
            status[list][GPU]
                .as_str()
                .map_or(Ok(0), str::parse)
                .unwrap()
        };
        (count("capacity"), count("allocatable"))
    }

    /// The devices in its ResourceSlices.
    pub async fn published(&self) -> Vec<Value> {
        let slices = self.objects.list("resourceslice").await;
        let own = slices
            .iter()
            .filter(|it| it["spec"]["nodeName"] == self.name);
        let devices = own.flat_map(|slice| items(&slice["spec"]["devices"]));
        devices.map(|device| device["name"].clone()).collect()
    }

    /// Waits for plugins that `/readyz` does not wait for.
    pub async fn until_it_offers(&self, gpus: u32, published: usize) {
        eventually(&format!("the devices of {}", self.name), || async {
            let seen = (self.gpus().await.1, self.published().await.len());
            (seen == (gpus, published))
                .then_some(())
                .context(format!("{seen:?}"))
        })
        .await;
    }

    pub fn pod_name(&self, pod: &str) -> String {
        format!("{}-{pod}", self.name)
    }

    /// Creates a pod for this node. Only one with claims goes through the scheduler.
    pub async fn create(&self, name: &str, fields: Value) -> Value {
        let mut pod = pod(&self.pod_name(name), fields);
        let spec = &mut pod["spec"];
        match spec.get("resourceClaims") {
            Some(_) => spec["nodeSelector"] = json!({"kubernetes.io/hostname": self.name}),
            None => spec["nodeName"] = json!(self.name),
        }
        self.objects.apply(pod).await
    }

    /// Creates a pod, and waits until it is Ready.
    pub async fn run(&self, name: &str, fields: Value) -> Value {
        self.create(name, fields).await;
        self.pod_until(name, is_ready).await
    }

    /// Creates a pod, waits until it has failed, and returns its status.
    pub async fn reject(&self, name: &str, fields: Value) -> Value {
        self.create(name, fields).await;
        self.failure_of(name).await
    }

    pub async fn failure_of(&self, name: &str) -> Value {
        self.objects.phase(&self.pod_name(name), "Failed").await["status"].take()
    }

    pub async fn pod(&self, name: &str) -> Value {
        self.objects.get("pod", &self.pod_name(name)).await
    }

    pub async fn pod_until(&self, name: &str, test: impl Fn(&Value) -> bool) -> Value {
        self.objects.until("pod", &self.pod_name(name), test).await
    }

    /// Waits until a pod is Ready after so many restarts.
    pub async fn restarted(&self, name: &str, times: u32) -> Value {
        let is_back = |pod: &Value| is_ready(pod) && container(pod)["restartCount"] == times;
        self.pod_until(name, is_back).await
    }

    /// Waits until a pod's container waits for this reason, and returns the message.
    pub async fn waiting(&self, name: &str, reason: &str) -> Value {
        let waits = |pod: &Value| container(pod)["state"]["waiting"]["reason"] == reason;
        container(&self.pod_until(name, waits).await)["state"]["waiting"]["message"].clone()
    }

    /// Waits for an event about a pod, and returns its message.
    pub async fn event(&self, pod: &str, reason: &str) -> Value {
        self.objects.event(&self.pod_name(pod), reason).await["message"].take()
    }

    pub async fn delete(&self, pod: &str) {
        self.objects.delete("pod", &self.pod_name(pod)).await;
    }
}
