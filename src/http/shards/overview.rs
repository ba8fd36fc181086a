//! The overview of all shards.

use super::faults::Part;
use super::{Call, Shards};
use crate::fleet::FaultView;
use crate::http::overview::Texts;

impl Shards {
    /// The nodes and faults of the shards that answer, and why the others do not.
    pub async fn overview(&self) -> (Texts, Vec<FaultView>, Vec<String>) {
        let (mut nodes, mut parts, mut problems) = (Texts::new(), Vec::new(), Vec::new());
        for (shard, answer) in self.ask_all::<(Texts, Vec<Part>)>(&Call::Overview).await {
            let faults = answer.map(|(own, faults)| {
                nodes.extend(own);
                faults
            });
            problems.extend(faults.as_ref().err().map(|why| why.message.clone()));
            parts.push((shard, faults));
        }
        let faults = self.join(&parts).map_err(|why| problems.push(why.message));
        (nodes, faults.unwrap_or_default(), problems)
    }
}
