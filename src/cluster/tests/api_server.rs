//! A real API server, used with no more than the permissions that fauxlet asks for.

use std::sync::Arc;
use std::time::Duration;

use fauxlet_model::api::{FLEET_LABEL, Node, PodRef, Request, Uid, Update};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{until, update, write_kubeconfig};
use crate::cluster::call::{CSI_NODES, Call, NODES, PODS, Resource, Target, found, parse};
use crate::cluster::permissions::rbac_rules;
use crate::cluster::{Class, Cluster, Link, Needs, Session, lease};
use crate::control_plane::testing::TestPlane;

pub const FLEET: &str = "test";
pub const EVERY_NEED: Needs = Needs {
    dra: true,
    create_nodes: true,
    edit_nodes: true,
    kubelet_api: true,
    static_pods: true,
    volumes: true,
};
pub const HOURLY: Duration = Duration::from_secs(3600);

pub struct Rig {
    pub plane: TestPlane,
    pub admin: Cluster,
    pub cluster: Cluster,
}

pub struct Kubelet {
    pub link: Link,
    pub session: Session,
    pub uid: Uid,
}

/// The cluster and the user of the administrator's kubeconfig.
pub fn credentials(plane: &TestPlane) -> (Value, Value) {
    let all = json!(kube::config::Kubeconfig::read_from(plane.kubeconfig()).unwrap());
    (
        all["clusters"][0]["cluster"].clone(),
        all["users"][0]["user"].clone(),
    )
}

pub async fn connect_as(plane: &TestPlane, name: &str) -> Cluster {
    let (dir, (cluster, mut user)) = (TempDir::new().unwrap(), credentials(plane));
    user["as"] = name.into();
    let path = write_kubeconfig(&dir, cluster, user);
    Cluster::connect(Some(&path), None).await.unwrap()
}

pub fn node_body(name: &str, fleet: &str) -> String {
    json!({"metadata": {"name": name, "labels": {FLEET_LABEL: fleet}}}).to_string()
}

impl Rig {
    pub async fn start() -> Self {
        Self::on(TestPlane::api_only().await).await
    }

    pub async fn on(plane: TestPlane) -> Self {
        let admin = Cluster::connect(Some(plane.kubeconfig()), None)
            .await
            .unwrap();
        let cluster = connect_as(&plane, "fauxlet").await;
        let rig = Self {
            plane,
            admin,
            cluster,
        };
        rig.grant("fauxlet", &rbac_rules()).await;
        let allowed = async || rig.cluster.check_permissions(EVERY_NEED).await.is_ok();
        until("the permissions", allowed).await;
        until("the leases' namespace", async || {
            let namespaces = Resource {
                group: "",
                plural: "namespaces",
            };
            rig.get(namespaces.named(lease::NAMESPACE)).await.is_some()
        })
        .await;
        rig.cluster.watch(true).await.unwrap();
        rig
    }

    pub async fn grant(&self, user: &str, rules: &[Value]) {
        let group = "rbac.authorization.k8s.io";
        let metadata = json!({"name": user});
        let role = json!({"metadata": metadata, "rules": rules});
        let binding = json!({
            "metadata": metadata,
            "roleRef": {"apiGroup": group, "kind": "ClusterRole", "name": user},
            "subjects": [{"apiGroup": group, "kind": "User", "name": user}],
        });
        for (plural, body) in [("clusterroles", role), ("clusterrolebindings", binding)] {
            self.send(Resource { group, plural }.all().post(body.to_string()))
                .await;
        }
    }

    /// Sends a request as the administrator.
    pub async fn send(&self, call: Call) -> Value {
        let writer = &self.admin.shared.writer;
        parse(&writer.send(Class::Node, call).await.unwrap()).unwrap()
    }

    pub async fn get(&self, target: Target) -> Option<Value> {
        let body = self
            .admin
            .shared
            .writer
            .send(Class::Node, target.get())
            .await;
        found(body).unwrap().map(|body| parse(&body).unwrap())
    }

    pub async fn create_node(&self, name: &str, fleet: &str) -> Arc<Node> {
        let node = self.send(NODES.all().post(node_body(name, fleet))).await;
        serde_json::from_value(node).unwrap()
    }

    pub async fn create_pod(&self, name: &str, node: &str) -> PodRef {
        let spec = json!({"nodeName": node, "containers": [{"name": "main", "image": "none"}]});
        let body = json!({"metadata": {"name": name}, "spec": spec});
        let pod = self
            .send(PODS.within("default").post(body.to_string()))
            .await;
        PodRef::from(&serde_json::from_value(pod).unwrap())
    }

    /// Registers a node, and waits for its Lease and CSINode.
    pub async fn register(&self, name: &str, interval: Duration) -> Kubelet {
        let link = self.cluster.link(name);
        let mut session = link.session();
        session.submit(Request::CreateNode(node_body(name, FLEET)));
        let node = update!(session, Update::NodeAnswered(result) => result.unwrap());
        let uid = node.metadata.uid.clone();
        let node_uid = || uid.clone();
        session.submit(Request::KeepLease {
            node_uid: node_uid(),
            interval,
            adopter: None,
        });
        session.submit(Request::EnsureCsiNode {
            node_uid: node_uid(),
        });
        for target in [lease::target(name), CSI_NODES.named(name)] {
            let owned = async || self.owner(target.clone()).await == *uid;
            until("the node's dependents", owned).await;
        }
        Kubelet { link, session, uid }
    }

    pub async fn owner(&self, target: Target) -> Value {
        let object = self.get(target).await.unwrap_or_default();
        object["metadata"]["ownerReferences"][0]["uid"].clone()
    }

    pub async fn lease(&self, node: &str) -> Value {
        self.get(lease::target(node)).await.unwrap_or_default()["spec"].take()
    }

    /// Waits until the node's Lease is no longer this one.
    pub async fn renewal(&self, node: &str, before: &Value) {
        until("a renewal", async || {
            let lease = self.lease(node).await;
            !lease.is_null() && lease != *before
        })
        .await;
    }
}
