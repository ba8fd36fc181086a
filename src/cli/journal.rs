//! `fauxlet journal`.

use clap::Args;
use fauxlet_history::{Record, What};
use http::Method;
use serde_json::Value;

use super::CommandError;
use super::client::{Client, ServerArgs, items};
use super::history::require_whole;
use super::output::{Format, cell, clock, one_line, print};
use crate::http_client::encode;

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet journal --node gpu-0
  fauxlet journal --dir ./cluster     also once it has stopped
  fauxlet journal -f -o json      one JSON object a line, as things happen")]
pub struct JournalArgs {
    /// Keep printing new entries
    #[arg(short, long)]
    follow: bool,
    /// Only the entries of this node
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// Only the steps of this fault
    #[arg(long, value_name = "ID")]
    fault: Option<u64>,
    /// How to print
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
    #[command(flatten)]
    server: ServerArgs,
}

impl JournalArgs {
    pub async fn run(self) -> Result<(), CommandError> {
        if let Some(mut reader) = self.server.history()? {
            for Record(_, what) in &mut reader {
                if let What::Journal(entry) = what
                    && self.node.as_ref().is_none_or(|it| entry["node"] == **it)
                    && self.fault.is_none_or(|it| entry["fault"] == it)
                {
                    self.print(&entry)?;
                }
            }
            return require_whole(&reader);
        }
        let client = self.server.client()?;
        let node = self
            .node
            .iter()
            .map(|node| format!("&node={}", encode(node)));
        let filter: String = node
            .chain(self.fault.map(|id| format!("&fault={id}")))
            .collect();
        if self.follow {
            return self.follow(&client, &filter).await;
        }
        const PAGE: usize = 1000;
        let mut after = 0;
        loop {
            let page = client
                .get(&format!("/v1/journal?limit={PAGE}&after={after}{filter}"))
                .await?;
            let entries = items(&page["items"]);
            entries.iter().try_for_each(|entry| self.print(entry))?;
            match page["next"].as_u64() {
                Some(next) if entries.len() == PAGE => after = next,
                _ => return Ok(()),
            }
        }
    }

    async fn follow(&self, client: &Client, filter: &str) -> Result<(), CommandError> {
        let mut body = client
            .open(Method::GET, &format!("/v1/journal?follow{filter}"), None)
            .await?;
        let mut unread = Vec::new();
        while let Ok(Some(chunk)) = body.chunk().await {
            unread.extend(chunk);
            while let Some(end) = unread.iter().position(|byte| *byte == b'\n') {
                let line: Vec<_> = unread.drain(..=end).collect();
                self.print(&serde_json::from_slice(&line).map_err(|error| client.lost(error))?)?;
            }
        }
        Err(client.lost("it closed the journal"))
    }

    fn print(&self, entry: &Value) -> Result<(), CommandError> {
        if self.output == Format::Json {
            return print(entry);
        }
        let [kind, node, message] = ["kind", "node", "message"].map(|field| cell(&entry[field]));
        let pod = entry["pod"]
            .as_str()
            .map(|pod| format!("{pod}: "))
            .unwrap_or_default();
        let time = clock(&entry["time"]);
        print(one_line(&format!(
            "{time}  {node:<10}  {kind:<18}  {pod}{message}"
        )))
    }
}
