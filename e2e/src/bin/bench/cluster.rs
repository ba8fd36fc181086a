//! A fresh control plane, with an account whose requests the API server counts apart.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use fauxlet_e2e::load::{Wire, total};
use fauxlet_e2e::{Fauxlet, Objects, eventually, kubeconfig_as};
use serde_json::{Value, json};

const ACCOUNT: &str = "nodes";
const LEASES: &str = "bench-leases";
const OTHERS: &str = "bench-others";

pub struct Cluster {
    /// An administrator's client.
    pub wire: Wire,
    /// The account's kubeconfig.
    pub kubeconfig: PathBuf,
    plane: Fauxlet,
}

/// How many requests the account has made.
#[derive(Clone, Copy)]
pub struct Requests {
    pub leases: f64,
    pub others: f64,
}

impl Cluster {
    /// Starts one that is sized for leases of this many seconds.
    pub async fn start(lease_interval: u64) -> Result<Self> {
        let kubelet = json!({"leaseInterval": format!("{lease_interval}s")});
        let fleet = json!({
            "name": "plane",
            "pools": [{"name": "none", "count": 0, "kubelet": kubelet}],
        });
        // The control plane spends less time on garbage this way, which no side gains more from.
        let plane = Fauxlet::with(&fleet.to_string()).env("GOGC", "400");
        let plane = plane.start().await;
        let objects = Objects::new(plane.client());
        objects.apply_all(account()).await;
        let token = objects.log_in(ACCOUNT, ACCOUNT).await;
        objects
            .until("configmap", "kube-root-ca.crt", |_| true)
            .await;
        objects.until("serviceaccount", "default", |_| true).await;
        let kubeconfig = plane.dir().join("side.kubeconfig");
        let config = kubeconfig_as(&plane.kubeconfig(), json!({"token": token}));
        fs::write(&kubeconfig, config.to_string())?;
        let cluster = Self {
            wire: Wire::new(&plane.kubeconfig()).await?,
            kubeconfig,
            plane,
        };
        cluster.await_counting().await?;
        Ok(cluster)
    }

    async fn await_counting(&self) -> Result<()> {
        let side = Wire::new(&self.kubeconfig).await?;
        eventually("the account's requests to be counted", || async {
            side.get("/api/v1/nodes").await?;
            side.get(crate::objects::LEASES).await?;
            let Requests { leases, others } = self.requests().await?;
            ensure!(leases > 0.0 && others > 0.0, "{leases} and {others}");
            Ok(())
        })
        .await;
        Ok(())
    }

    /// A folder that goes with the cluster.
    pub fn dir(&self) -> &Path {
        self.plane.dir()
    }

    pub async fn requests(&self) -> Result<Requests> {
        let text = self.wire.get("/metrics").await?;
        let of = |schema| {
            let metric = "apiserver_flowcontrol_dispatched_requests_total";
            total(&text, metric, &format!("flow_schema=\"{schema}\""))
        };
        Ok(Requests {
            leases: of(LEASES),
            others: of(OTHERS),
        })
    }
}

/// An account that may do anything and, like an administrator, waits in no queue.
fn account() -> [Value; 4] {
    let schema = |name, precedence, resource| {
        let account = json!({"name": ACCOUNT, "namespace": "default"});
        json!({
            "apiVersion": "flowcontrol.apiserver.k8s.io/v1",
            "kind": "FlowSchema",
            "metadata": {"name": name},
            "spec": {
                "matchingPrecedence": precedence,
                "priorityLevelConfiguration": {"name": "exempt"},
                "rules": [{
                    "subjects": [{"kind": "ServiceAccount", "serviceAccount": account}],
                    "resourceRules": [{
                        "verbs": ["*"],
                        "apiGroups": ["*"],
                        "resources": [resource],
                        "namespaces": ["*"],
                        "clusterScope": true,
                    }],
                }],
            },
        })
    };
    [
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": ACCOUNT}}),
        json!({
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "ClusterRoleBinding",
            "metadata": {"name": "bench"},
            "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"},
            "subjects": [{"kind": "ServiceAccount", "name": ACCOUNT, "namespace": "default"}],
        }),
        schema(LEASES, 10, "leases"),
        schema(OTHERS, 11, "*"),
    ]
}
