//! The nodes of all shards.

use http::Uri;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Call, Shards, unanimous};
use crate::fleet::{Refusal, node_order};

/// A page of nodes, as [`crate::http::nodes::NodePage`] is written.
#[derive(Default, Serialize, Deserialize)]
pub struct Page {
    items: Vec<Value>,
    total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

fn name(node: &Value) -> &str {
    node["name"].as_str().unwrap_or_default()
}

/// The order in which one process would list nodes.
pub fn by_name(a: &str, b: &str) -> std::cmp::Ordering {
    node_order(a).cmp(&node_order(b))
}

impl Shards {
    /// The first `limit` nodes of the pages that the shards give for this query.
    pub async fn nodes(&self, uri: &Uri, limit: usize) -> Result<Page, Refusal> {
        let pages: Vec<Page> = unanimous(self.ask_all(&Call::Nodes(uri.to_string())).await)?;
        let (mut all, mut more) = (Page::default(), false);
        for page in pages {
            all.items.extend(page.items);
            all.total += page.total;
            more |= page.next.is_some();
        }
        all.items.sort_by(|a, b| by_name(name(a), name(b)));
        more |= all.items.len() > limit;
        all.items.truncate(limit);
        let last = all.items.last().filter(|_| more);
        all.next = last.map(|node| name(node).to_owned());
        Ok(all)
    }

    pub async fn node(&self, name: String) -> Result<Value, Refusal> {
        self.ask(self.owner(&name), &Call::Node(name)).await
    }
}
