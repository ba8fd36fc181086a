//! `fauxlet faults` and `fauxlet heal`.

use clap::Args;
use http::Method;
use serde_json::{Value, json};

use super::CommandError;
use super::client::{ServerArgs, items};
use super::history::require_whole;
use super::output::{Format, cell, clock, print, print_json, remark, table};
use super::wait::Timeout;
use crate::fleet::{FaultState, recorded_faults};

/// How many of a fault's targets one line names.
const NAMED: usize = 5;

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet faults
  fauxlet faults 3 -o json")]
pub struct FaultsArgs {
    /// Show this fault, node by node
    id: Option<u64>,
    /// How to print
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
    #[command(flatten)]
    server: ServerArgs,
}

impl FaultsArgs {
    pub async fn run(self) -> Result<(), CommandError> {
        let path = self
            .id
            .map_or("/v1/faults".to_owned(), |id| format!("/v1/faults/{id}"));
        let answer = match self.server.history()? {
            None => self.server.client()?.get(&path).await?,
            Some(mut reader) => {
                let all = recorded_faults(&mut reader);
                require_whole(&reader).unwrap_or_else(remark);
                match self
                    .id
                    .map(|id| all.iter().rfind(|it| it.id == id).ok_or(id))
                {
                    None => json!({"items": all}),
                    Some(Ok(fault)) => json!(fault),
                    Some(Err(id)) => {
                        return Err(CommandError::Input(format!(
                            "the history has no fault {id}"
                        )));
                    }
                }
            }
        };
        match (self.output, self.id) {
            (Format::Json, _) => print_json(&answer),
            (Format::Text, Some(_)) => print(detail(&answer)),
            (Format::Text, None) => print(list(items(&answer["items"]))),
        }
    }
}

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet heal             every fault
  fauxlet heal 3 --wait")]
pub struct HealArgs {
    /// The faults to end [default: all]
    #[arg(value_name = "ID")]
    ids: Vec<u64>,
    /// The same as giving no ID
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    /// Wait until their nodes have recovered
    #[arg(long)]
    wait: bool,
    #[command(flatten)]
    timeout: Timeout,
    #[command(flatten)]
    server: ServerArgs,
}

impl HealArgs {
    pub async fn run(self) -> Result<(), CommandError> {
        let client = self.server.client()?;
        // All are looked up first, so that one wrong ID ends none.
        let mut faults = Vec::new();
        for id in &self.ids {
            faults.push(client.get(&format!("/v1/faults/{id}")).await?);
        }
        if self.all || self.ids.is_empty() {
            faults = items(&client.get("/v1/faults").await?["items"]).to_vec();
            faults.retain(|fault| fault["state"] != FaultState::Recovered.name());
        }
        if faults.is_empty() {
            remark("No fault is under way.");
        }
        for fault in &faults {
            client
                .call(Method::DELETE, &format!("/v1/faults/{}", fault["id"]), None)
                .await?;
        }
        let waiter = self.timeout.start(&client);
        for fault in faults.iter().filter(|_| self.wait) {
            waiter.fault(&fault["id"], FaultState::Recovered).await?;
        }
        let state = if self.wait { "recovered" } else { "ended" };
        faults
            .iter()
            .try_for_each(|fault| print(line(fault, state)))
    }
}

/// A fault in one line.
pub fn summary(fault: &Value) -> String {
    line(fault, &shown_state(fault))
}

/// The API has the state of the node whose turn comes last.
fn shown_state(fault: &Value) -> String {
    let has_begun = items(&fault["progress"])
        .iter()
        .any(|it| it["state"] != "pending");
    if has_begun && fault["state"] == "pending" {
        "active".to_owned()
    } else {
        cell(&fault["state"])
    }
}

fn line(fault: &Value, state: &str) -> String {
    let seed = fault["seed"]
        .as_u64()
        .map(|seed| format!(" (seed {seed})"))
        .unwrap_or_default();
    format!(
        "fault {}: {} of {}{seed}: {state}",
        fault["id"],
        cell(&fault["kind"]),
        targets(fault)
    )
}

fn targets(fault: &Value) -> String {
    let all = items(&fault["progress"]);
    let named: Vec<_> = all
        .iter()
        .take(NAMED)
        .map(|each| cell(&each["target"]))
        .collect();
    match all.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

fn list(faults: &[Value]) -> String {
    let row = |fault: &Value| {
        let ([id, kind], state) = (
            ["id", "kind"].map(|field| cell(&fault[field])),
            shown_state(fault),
        );
        vec![
            id,
            kind,
            if fault["error"].is_string() {
                state + " (failed)"
            } else {
                state
            },
            clock(&fault["createdAt"]),
            cell(&fault["request"]["for"]),
            targets(fault),
        ]
    };
    table(
        &["ID", "KIND", "STATE", "ADDED", "FOR", "TARGETS"],
        faults.iter().map(row),
    )
}

fn detail(fault: &Value) -> String {
    let row = |each: &Value| {
        let [target, state, error] = ["target", "state", "error"].map(|field| cell(&each[field]));
        let [active, ended, recovered] =
            ["activeAt", "endedAt", "recoveredAt"].map(|field| clock(&each[field]));
        vec![target, state, active, ended, recovered, error]
    };
    let heading = ["TARGET", "STATE", "ACTIVE", "ENDED", "RECOVERED", "ERROR"];
    let progress = table(&heading, items(&fault["progress"]).iter().map(row));
    format!("{}\n{}\n\n{progress}", summary(fault), fault["request"])
}
