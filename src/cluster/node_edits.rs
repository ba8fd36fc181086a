//! Changes to a Node that are the fleet's, and not its kubelet's.

use fauxlet_model::api::{ApiError, Node};
use serde_json::{Value, json};

use super::call::{NODES, found, parse};
use super::{Class, Cluster, Error};

/// How often a change is tried while others keep changing the Node.
const TRIES: u32 = 10;

impl Cluster {
    /// Patches the metadata and the status of this very Node. It is no error if that is gone.
    pub async fn patch_node(&self, node: &Node, mut patch: Value) -> Result<(), Error> {
        let name = &node.metadata.name;
        patch["metadata"]["uid"] = json!(node.metadata.uid);
        let call = NODES.named(name).named("status").patch(patch.to_string());
        let answer = found(self.shared.writer.send(Class::Node, call).await);
        let absorbed = answer.and_then(|body| self.absorb_node(body.as_deref()));
        absorbed.map_err(Error::during(format!("change the Node {name}")))
    }

    /// Changes the spec of this very Node, as it is now.
    pub async fn edit_node_spec(
        &self,
        node: &Node,
        edit: impl Fn(&mut Value),
    ) -> Result<(), Error> {
        let (name, writer) = (&node.metadata.name, &self.shared.writer);
        let attempt = async || {
            let mut now: Value = parse(&writer.send(Class::Node, NODES.named(name).get()).await?)?;
            edit(&mut now["spec"]);
            let version = &now["metadata"]["resourceVersion"];
            let metadata = json!({"uid": node.metadata.uid, "resourceVersion": version});
            let patch = json!({"metadata": metadata, "spec": now["spec"]});
            writer
                .send(Class::Node, NODES.named(name).patch(patch.to_string()))
                .await
        };
        let mut answer = attempt().await;
        for _ in 1..TRIES {
            if answer.as_ref().is_err_and(ApiError::is_conflict) {
                answer = attempt().await;
            }
        }
        let absorbed = found(answer).and_then(|body| self.absorb_node(body.as_deref()));
        absorbed.map_err(Error::during(format!("change the spec of the Node {name}")))
    }

    fn absorb_node(&self, body: Option<&[u8]>) -> Result<(), ApiError> {
        body.map_or(Ok(()), |body| {
            self.shared.cache.absorb::<Node>(body).map(drop)
        })
    }
}
