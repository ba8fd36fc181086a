//! `fauxlet nodes` and `fauxlet scale`.

use clap::Args;
use http::Method;
use serde_json::{Value, json};

use super::CommandError;
use super::client::{Client, ServerArgs, items};
use super::output::{Format, cell, one_line, print, print_json, table};
use super::wait::Timeout;
use crate::http_client::encode;

/// A column's heading, and the field that fills it.
type Column = (&'static str, &'static str);

const NODE: &[Column] = &[
    ("NAME", "name"),
    ("POOL", "pool"),
    ("STATE", "summary"),
    ("PODS", "podCount"),
    ("FAULTS", "faults"),
    ("BOOT ID", "bootId"),
];

/// The lists in a node's detail.
const SECTIONS: [(&str, &[Column]); 5] = [
    (
        "pods",
        &[
            ("POD", "name"),
            ("NAMESPACE", "namespace"),
            ("PHASE", "phase"),
            ("IP", "ip"),
        ],
    ),
    (
        "devices",
        &[
            ("DEVICE", "id"),
            ("RESOURCE", "resource"),
            ("HEALTHY", "healthy"),
            ("POD", "pod"),
        ],
    ),
    (
        "claims",
        &[
            ("CLAIM", "name"),
            ("NAMESPACE", "namespace"),
            ("PREPARED", "prepared"),
            ("PODS", "pods"),
            ("DEVICES", "devices"),
        ],
    ),
    (
        "volumes",
        &[
            ("VOLUME", "name"),
            ("DRIVER", "driver"),
            ("STATE", "state"),
            ("PODS", "pods"),
            ("PROBLEM", "problem"),
        ],
    ),
    (
        "plugins",
        &[
            ("PLUGIN", "name"),
            ("TYPE", "type"),
            ("SOURCE", "source"),
            ("CONNECTED", "connected"),
            ("RESTARTS", "restarts"),
        ],
    ),
];

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet nodes
  fauxlet nodes node-0 -o json      with the node's latest gRPC calls")]
pub struct NodesArgs {
    /// Show this node with its pods, devices, claims, volumes and plugins
    name: Option<String>,
    /// List only the nodes of this pool
    #[arg(long, conflicts_with = "name")]
    pool: Option<String>,
    /// How to print
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
    #[command(flatten)]
    server: ServerArgs,
}

impl NodesArgs {
    pub async fn run(self) -> Result<(), CommandError> {
        let client = self.server.client()?;
        let answer = match &self.name {
            Some(name) => client.get(&format!("/v1/nodes/{}", encode(name))).await?,
            None => all_pages(&client, self.pool.as_deref()).await?,
        };
        match (self.output, self.name) {
            (Format::Json, _) => print_json(&answer),
            (Format::Text, Some(_)) => print(detail(&answer)),
            (Format::Text, None) => print(columns(NODE, items(&answer["items"]))),
        }
    }
}

async fn all_pages(client: &Client, pool: Option<&str>) -> Result<Value, CommandError> {
    let pool = pool
        .map(|pool| format!("&pool={}", encode(pool)))
        .unwrap_or_default();
    let (mut nodes, mut after) = (Vec::new(), String::new());
    loop {
        let page = client
            .get(&format!("/v1/nodes?limit=5000{pool}{after}"))
            .await?;
        nodes.extend_from_slice(items(&page["items"]));
        match page["next"].as_str() {
            Some(next) => after = format!("&after={}", encode(next)),
            None => return Ok(json!({"total": nodes.len(), "items": nodes})),
        }
    }
}

fn columns(columns: &[Column], objects: &[Value]) -> String {
    let value = |object: &Value, field| match field {
        "summary" => state(object),
        _ => cell(&object[field]),
    };
    let row = |object| {
        columns
            .iter()
            .map(|(_, field)| value(object, *field))
            .collect()
    };
    let heading: Vec<_> = columns.iter().map(|(heading, _)| *heading).collect();
    table(&heading, objects.iter().map(row))
}

/// A node's state in one word.
fn state(node: &Value) -> String {
    let is = |field| node[field] == true;
    match cell(&node["power"]) {
        power if !power.eq_ignore_ascii_case("on") => power,
        _ if is("settled") => "ready".to_owned(),
        _ if !is("kubeletRunning") => "kubelet-stopped".to_owned(),
        _ if is("ready") => "degraded".to_owned(),
        _ => "not-ready".to_owned(),
    }
}

fn detail(node: &Value) -> String {
    let mut parts = vec![columns(NODE, std::slice::from_ref(node))];
    parts.extend(
        node["problem"]
            .as_str()
            .map(|problem| format!("Problem: {}", one_line(problem))),
    );
    for (field, section) in SECTIONS {
        if !items(&node[field]).is_empty() {
            parts.push(columns(section, items(&node[field])));
        }
    }
    if let Some(counts) = node["callCounts"]
        .as_object()
        .filter(|counts| !counts.is_empty())
    {
        let rows = counts
            .iter()
            .map(|(rpc, count)| vec![rpc.clone(), cell(count)]);
        parts.push(table(&["RPC", "CALLS"], rows));
    }
    parts.join("\n\n")
}

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet scale node 100 --wait
  fauxlet scale node 0              removes the nodes and their pods, and keeps the pool")]
pub struct ScaleArgs {
    /// The pool
    pool: String,
    /// Its new number of nodes
    #[arg(value_name = "N")]
    count: u32,
    /// Wait until all its nodes are Ready, with their devices published
    #[arg(long)]
    wait: bool,
    #[command(flatten)]
    timeout: Timeout,
    /// How to print
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
    #[command(flatten)]
    server: ServerArgs,
}

impl ScaleArgs {
    pub async fn run(self) -> Result<(), CommandError> {
        let client = self.server.client()?;
        let path = format!("/v1/pools/{}", encode(&self.pool));
        // A PUT alone would add a pool of a misspelt name.
        let before = client.get(&path).await?;
        let pool = client
            .call(Method::PUT, &path, Some(&json!({"count": self.count})))
            .await?;
        if self.wait {
            let unsettled = async || {
                let nodes = all_pages(&client, Some(&self.pool)).await?;
                let node = items(&nodes["items"])
                    .iter()
                    .find(|node| node["settled"] != true);
                Ok(node.map(|node| format!("{} is still {}", cell(&node["name"]), state(node))))
            };
            self.timeout.start(&client).until(unsettled).await?;
        }
        match self.output {
            Format::Json => print_json(&pool),
            Format::Text => print(format_args!(
                "pool {}: from {} to {} nodes",
                self.pool, before["count"], self.count
            )),
        }
    }
}
