//! `fauxlet nodes` and `fauxlet scale`.

use std::collections::BTreeMap;
use std::time::Duration;

use clap::{Args, ValueEnum};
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
    ("IN THE CLUSTER", "cluster"),
];

const WIDE: &[Column] = &[
    ("TRANSPORT", "transport"),
    ("ADOPTED", "adopted"),
    ("TAINTS", "taints"),
    ("PROBLEM", "problem"),
];

const WATCH_INTERVAL: Duration = Duration::from_millis(250);

/// The lists in a node's detail.
const SECTIONS: [(&str, &[Column]); 7] = [
    (
        "resources",
        &[
            ("RESOURCE", "name"),
            ("CAPACITY", "capacity"),
            ("ALLOCATABLE", "allocatable"),
            ("REQUESTED", "requested"),
        ],
    ),
    (
        "boundPods",
        &[
            ("POD", "name"),
            ("NAMESPACE", "namespace"),
            ("READY", "ready"),
            ("STATUS", "status"),
            ("RESTARTS", "restarts"),
            ("AGE", "age"),
            ("IP", "ip"),
            ("REASON", "reason"),
            ("MESSAGE", "message"),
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
        "draDevices",
        &[
            ("DEVICE", "name"),
            ("DRIVER", "driver"),
            ("HEALTHY", "healthy"),
            ("AWAITED BY", "awaitedBy"),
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
  fauxlet nodes -l topology.kubernetes.io/zone=a -w
  fauxlet nodes node-0 -o json      with the node's latest gRPC calls")]
pub struct NodesArgs {
    /// Show this node with its pods, devices, claims, volumes and plugins
    #[arg(value_name = "NODE")]
    name: Option<String>,
    /// List only the nodes of this pool
    #[arg(long, conflicts_with = "name")]
    pool: Option<String>,
    /// List only the nodes with these labels, as a=b,c!=d
    #[arg(short = 'l', long, conflicts_with = "name")]
    selector: Option<String>,
    /// Go on, and print each node again when it changes
    #[arg(short, long)]
    watch: bool,
    /// How to print
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: NodeFormat,
    #[command(flatten)]
    server: ServerArgs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
enum NodeFormat {
    #[default]
    Text,
    /// With more columns
    Wide,
    /// As node/NAME
    Name,
    /// The HTTP API's own answer
    Json,
    Yaml,
}

impl NodesArgs {
    pub async fn run(self) -> Result<(), CommandError> {
        let client = self.server.client()?;
        let filters = [
            ("pool", self.pool.as_deref()),
            ("selector", self.selector.as_deref()),
        ];
        let fetch = async || match &self.name {
            Some(name) => client.get(&format!("/v1/nodes/{}", encode(name))).await,
            None => all_pages(&client, &filters).await,
        };
        if !self.watch {
            return self.show(&fetch().await?, true);
        }
        let mut known: Option<BTreeMap<String, Value>> = None;
        loop {
            let answer = fetch().await?;
            let nodes = if self.name.is_some() {
                std::slice::from_ref(&answer)
            } else {
                items(&answer["items"])
            };
            let now = BTreeMap::from_iter(nodes.iter().map(|it| (cell(&it["name"]), ageless(it))));
            let changed = nodes.iter().filter(|it| {
                let name = cell(&it["name"]);
                known.as_ref().and_then(|all| all.get(&name)) != now.get(&name)
            });
            let gone = known.iter().flatten().filter(|it| !now.contains_key(it.0));
            let gone = gone
                .map(|(name, it)| json!({"name": name, "pool": it["pool"], "power": "unlisted"}));
            let news = Vec::from_iter(changed.cloned().chain(gone));
            match self.output {
                NodeFormat::Json | NodeFormat::Yaml => {
                    news.iter().try_for_each(|it| self.show(it, false))?
                }
                _ if self.name.is_some() => news.iter().try_for_each(|it| self.show(it, true))?,
                _ if news.is_empty() && known.is_some() => {}
                _ => self.show(&json!({"items": news}), known.is_none())?,
            }
            known = Some(now);
            tokio::time::sleep(WATCH_INTERVAL).await;
        }
    }

    /// `answer` is a node or a list of them.
    fn show(&self, answer: &Value, has_heading: bool) -> Result<(), CommandError> {
        let nodes = answer["items"]
            .as_array()
            .map_or(std::slice::from_ref(answer), Vec::as_slice);
        let shown = match self.output {
            NodeFormat::Json => return print_json(answer),
            NodeFormat::Yaml => {
                let yaml = serde_saphyr::to_string(answer)
                    .map_err(|it| CommandError::Environment(it.to_string()))?;
                return print(format!(
                    "{}{}",
                    if self.watch { "---\n" } else { "" },
                    yaml.trim_end()
                ));
            }
            NodeFormat::Name => {
                return nodes
                    .iter()
                    .try_for_each(|it| print(format!("node/{}", cell(&it["name"]))));
            }
            _ if answer["items"].is_null() => {
                return print(detail(answer, self.output == NodeFormat::Wide));
            }
            NodeFormat::Text => NODE.to_vec(),
            NodeFormat::Wide => [NODE, WIDE].concat(),
        };
        let table = columns(&shown, nodes);
        print(
            table
                .split_once('\n')
                .filter(|_| !has_heading)
                .map_or(&*table, |it| it.1),
        )
    }
}

/// A node without what changes as time passes.
fn ageless(node: &Value) -> Value {
    let mut node = node.clone();
    for pod in node["boundPods"].as_array_mut().into_iter().flatten() {
        (pod["age"], pod["restarts"]) =
            (Value::Null, json!(cell(&pod["restarts"]).split(' ').next()));
    }
    node["calls"] = Value::Null;
    node
}

async fn all_pages(
    client: &Client,
    filters: &[(&str, Option<&str>)],
) -> Result<Value, CommandError> {
    let filters = filters
        .iter()
        .filter_map(|(name, it)| Some(format!("&{name}={}", encode((*it)?))));
    let (filters, mut nodes, mut after) = (String::from_iter(filters), Vec::new(), String::new());
    loop {
        let page = client
            .get(&format!("/v1/nodes?limit=5000{filters}{after}"))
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
        "cluster" if object["cluster"]["cordoned"] == true => {
            cell(&object["cluster"]["status"]) + ",SchedulingDisabled"
        }
        "cluster" => cell(&object["cluster"]["status"]),
        "taints" => cell(&object["cluster"]["taints"]),
        "healthy" if object["removed"] == true => "removed".to_owned(),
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

fn detail(node: &Value, is_wide: bool) -> String {
    let shown = [NODE, if is_wide { WIDE } else { &[] }].concat();
    let mut parts = vec![columns(&shown, std::slice::from_ref(node))];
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
                let nodes = all_pages(&client, &[("pool", Some(&self.pool))]).await?;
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
