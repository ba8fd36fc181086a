//! An unmodified metrics-server. `make interop` runs this.

use std::net::TcpListener;

use anyhow::ensure;
use fauxlet_e2e::{Fauxlet, Objects, eventually};
use serde_json::json;
use tokio::process::Command;

use super::{kubectl, proxy};

const FLEET: &str = "
pools: [{name: node, count: 3}]
controlPlane:
  apiServer: {args: [--enable-aggregator-routing=false]}
";

const WORKLOAD: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
      annotations: {fauxlet.dev/behavior: '{usage: {cpu: 300m, memory: 200Mi}}'}
    spec:
      containers: [{name: main, image: nginx, resources: {requests: {cpu: 100m}}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 3
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 100}}}
";

/// The rows of `kubectl top`, as millicores and the memory's text.
async fn top(fauxlet: &Fauxlet, kind: &str) -> anyhow::Result<Vec<(u32, String)>> {
    let output = kubectl(fauxlet, &format!("top {kind} --no-headers")).await;
    ensure!(output.code == Some(0), "{output:?}");
    let row = |line: &str| {
        let cells = line.split_whitespace().filter(|cell| !cell.ends_with('%'));
        match cells.collect::<Vec<_>>()[..] {
            [_, cpu, memory] => Ok((cpu.trim_end_matches('m').parse()?, memory.to_owned())),
            _ => anyhow::bail!("{line}"),
        }
    };
    output.stdout.lines().map(row).collect()
}

#[tokio::test]
#[ignore = "needs METRICS_SERVER, a build of kubernetes-sigs/metrics-server"]
async fn metrics_server_feeds_top_and_an_autoscaler() {
    let program = std::env::var_os("METRICS_SERVER").expect("METRICS_SERVER is not set");
    let fauxlet = Fauxlet::up(FLEET).await;
    let objects = Objects::new(fauxlet.client());
    let free = TcpListener::bind("127.0.0.1:0").and_then(|free| free.local_addr());
    let port = free.unwrap().port();
    let mut command = Command::new(program);
    for flag in ["", "authentication-", "authorization-"] {
        command.arg(format!("--{flag}kubeconfig"));
        command.arg(fauxlet.kubeconfig());
    }
    command
        .args(["--bind-address=127.0.0.1", &format!("--secure-port={port}")])
        .args(["--kubelet-insecure-tls", "--metric-resolution=15s"])
        .arg("--cert-dir")
        .arg(fauxlet.dir().with_file_name("certificates"))
        .env_clear()
        .env("HTTPS_PROXY", proxy(&fauxlet));
    let _server = command.kill_on_drop(true).spawn().unwrap();
    let service = json!({
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {"name": "metrics-server"},
        "spec": {"type": "ExternalName", "externalName": "localhost"},
    });
    let api = json!({
        "apiVersion": "apiregistration.k8s.io/v1",
        "kind": "APIService",
        "metadata": {"name": "v1beta1.metrics.k8s.io"},
        "spec": {
            "group": "metrics.k8s.io",
            "version": "v1beta1",
            "service": {"namespace": "default", "name": "metrics-server", "port": port},
            "insecureSkipTLSVerify": true,
            "groupPriorityMinimum": 100,
            "versionPriority": 100,
        },
    });
    objects.apply_yaml(WORKLOAD).await;
    objects.apply_all([service, api]).await;

    objects
        .until("deployment", "web", |web| {
            web["status"]["readyReplicas"] == 3
        })
        .await;
    eventually("kubectl top to show the scripted usage", || async {
        let pods = top(&fauxlet, "pods").await?;
        let is_scripted = |(cpu, memory): &(u32, _)| cpu.abs_diff(300) <= 1 && memory == "200Mi";
        ensure!(pods.len() == 3 && pods.iter().all(is_scripted), "{pods:?}");
        let nodes = top(&fauxlet, "nodes").await?;
        let cpu: u32 = nodes.iter().map(|(cpu, _)| cpu).sum();
        ensure!(nodes.len() == 3 && cpu.abs_diff(930) <= 3, "{nodes:?}");
        Ok(())
    })
    .await;
}
