//! A client that sends the writes of a fauxlet with no events, as many at once, and has no logic:
//! it admits nothing, remembers no pod and repairs nothing.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use fauxlet_e2e::load::{Outline, Wire, node_name};
use http::Method;
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use crate::compare::LEASE_INTERVAL;
use crate::objects::{self, IMAGE, LEASES, NODES, PODS};

const TURNS: usize = 64;

const CSI_NODES: &str = "/apis/storage.k8s.io/v1/csinodes";
const DIGEST: &str = "ee6521f290b2168b6e0935a181d4cff9be1ac3f505666ef0e3c98fae8199917a";

struct Bare {
    wire: Wire,
    lease_turns: Semaphore,
    turns: Semaphore,
}

pub async fn play(kubeconfig: &Path, nodes: usize) -> Result<()> {
    let bare = Arc::new(Bare {
        wire: Wire::new(kubeconfig).await?,
        lease_turns: Semaphore::new(TURNS),
        turns: Semaphore::new(TURNS),
    });
    let mut tasks = JoinSet::new();
    for index in 0..nodes {
        tasks.spawn(bare.clone().node(node_name(index)));
    }
    let (sender, mut pods) = mpsc::unbounded_channel();
    let wire = bare.wire.clone();
    tasks.spawn(async move { wire.watch(PODS, |pod, _| drop(sender.send(pod))).await });
    loop {
        tokio::select! {
            Some(ended) = tasks.join_next() => ended??,
            Some(pod) = pods.recv() => drop(tasks.spawn(bare.clone().pod(pod))),
        }
    }
}

fn now() -> String {
    format!("{:.0}", Timestamp::now())
}

/// With each key that fauxlet sends, since the API server's work grows with them.
fn node(name: &str) -> Value {
    let mut node = objects::node(name);
    let metadata = &mut node["metadata"];
    metadata["labels"]["fauxlet.dev/fleet"] = json!("default");
    metadata["labels"]["fauxlet.dev/pool"] = json!("node");
    metadata["annotations"] =
        json!({"volumes.kubernetes.io/controller-managed-attach-detach": "true"});
    node["status"] = node_status(name);
    node
}

fn node_status(name: &str) -> Value {
    let condition = |(kind, status, reason, message)| {
        json!({
            "type": kind, "status": status, "reason": reason, "message": message,
            "lastHeartbeatTime": now(), "lastTransitionTime": now(),
        })
    };
    let conditions = [
        (
            "MemoryPressure",
            "False",
            "KubeletHasSufficientMemory",
            "kubelet has sufficient memory available",
        ),
        (
            "DiskPressure",
            "False",
            "KubeletHasNoDiskPressure",
            "kubelet has no disk pressure",
        ),
        (
            "PIDPressure",
            "False",
            "KubeletHasSufficientPID",
            "kubelet has sufficient PID available",
        ),
        (
            "Ready",
            "True",
            "KubeletReady",
            "kubelet is posting ready status",
        ),
    ];
    let id = &DIGEST[..32];
    let mut capacity = objects::capacity();
    capacity["hugepages-1Gi"] = json!("0");
    capacity["hugepages-2Mi"] = json!("0");
    json!({
        "capacity": capacity,
        "allocatable": capacity,
        "conditions": conditions.map(condition),
        "addresses": [{"type": "Hostname", "address": name}],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": 10250}},
        "nodeInfo": {
            "machineID": id, "systemUUID": id, "bootID": id,
            "kernelVersion": "6.8.0", "osImage": "Linux", "containerRuntimeVersion": "containerd://2.1.4",
            "kubeletVersion": "v1.34.3", "operatingSystem": "linux", "architecture": "amd64",
        },
    })
}

fn pod_status(pod: &Outline, runs: bool) -> Value {
    let (id, now) = (format!("containerd://{DIGEST}"), now());
    let condition = |kind| {
        let holds = runs || matches!(kind, "Initialized" | "PodScheduled");
        let has_reason = !runs && !kind.starts_with("Pod");
        json!({
            "type": kind,
            "status": if holds { "True" } else { "False" },
            "reason": has_reason.then_some("PodCompleted"),
            "lastTransitionTime": now,
            "observedGeneration": 1,
        })
    };
    let kinds = [
        "PodReadyToStartContainers",
        "Initialized",
        "Ready",
        "ContainersReady",
        "PodScheduled",
    ];
    let state = if runs {
        json!({"running": {"startedAt": now}})
    } else {
        json!({"terminated": {
            "exitCode": 0, "reason": "Completed", "startedAt": now, "finishedAt": now, "containerID": id,
        }})
    };
    let resources = objects::resources();
    json!({
        "phase": if runs { "Running" } else { "Succeeded" },
        "observedGeneration": 1,
        "startTime": now,
        "hostIP": "198.18.0.2",
        "hostIPs": [{"ip": "198.18.0.2"}],
        "podIP": "10.128.0.2",
        "conditions": kinds.map(condition),
        "$setElementOrder/conditions": kinds.map(|kind| json!({"type": kind})),
        "containerStatuses": [{
            "name": "web", "state": state, "ready": runs, "started": runs, "restartCount": 0,
            "image": IMAGE, "imageID": format!("{IMAGE}@sha256:{DIGEST}"), "containerID": id,
            "allocatedResources": resources["requests"],
            "resources": resources,
            "volumeMounts": [{
                "name": pod.volume(),
                "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount",
                "readOnly": true,
                "recursiveReadOnly": "Disabled",
            }],
        }],
    })
}

impl Bare {
    async fn send(&self, method: Method, path: &str, body: impl Fn() -> Value) -> Result<Outline> {
        let _turn = self.turns.acquire().await?;
        self.wire.write(method, path, &body()).await
    }

    async fn node(self: Arc<Self>, name: String) -> Result<()> {
        let node = self.send(Method::POST, NODES, || node(&name)).await?;
        let owner = json!({"apiVersion": "v1", "kind": "Node", "name": name, "uid": node.uid()});
        let metadata = json!({"name": name, "ownerReferences": [owner]});
        let csi_node = || json!({"metadata": metadata, "spec": {"drivers": []}});
        let csi_node = self.send(Method::POST, CSI_NODES, csi_node);
        tokio::try_join!(csi_node, self.keep_lease(&name, metadata.clone())).map(drop)
    }

    async fn keep_lease(&self, name: &str, mut metadata: Value) -> Result<()> {
        let (mut method, mut path) = (Method::POST, LEASES.to_owned());
        loop {
            let interval = Duration::from_secs(LEASE_INTERVAL);
            let next = Instant::now() + interval.mul_f64(1.0 + 0.04 * fastrand::f64());
            let turn = self.lease_turns.acquire().await?;
            let lease = json!({"metadata": metadata, "spec": {
                "holderIdentity": name,
                "leaseDurationSeconds": 4 * LEASE_INTERVAL,
                "renewTime": format!("{:.6}", Timestamp::now()),
            }});
            let written = self.wire.write(method, &path, &lease).await?;
            drop((turn, lease));
            metadata["uid"] = json!(written.uid());
            metadata["resourceVersion"] = json!(written.version());
            (method, path) = (Method::PUT, format!("{LEASES}/{name}"));
            sleep_until(next).await;
        }
    }

    async fn pod(self: Arc<Self>, pod: Outline) -> Result<()> {
        let runs = match (pod.phase(), pod.is_deleted()) {
            ("Pending", false) => true,
            ("Running", true) => false,
            _ => return Ok(()),
        };
        let path = format!("{PODS}/{}", pod.name());
        let status = || json!({"metadata": {"uid": pod.uid()}, "status": pod_status(&pod, runs)});
        self.send(Method::PATCH, &format!("{path}/status"), status)
            .await?;
        if !runs {
            let options = || json!({"gracePeriodSeconds": 0, "preconditions": {"uid": pod.uid()}});
            self.send(Method::DELETE, &path, options).await?;
        }
        Ok(())
    }
}
