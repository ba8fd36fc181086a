//! `--wait` and `--timeout`.

use std::time::Duration;

use clap::Args;
use fauxlet_formats::{format_duration, parse_duration};
use serde_json::Value;
use strum::VariantArray;
use tokio::time::{Instant, sleep};

use super::CommandError;
use super::client::{Client, items};
use super::output::cell;
use crate::fleet::FaultState;

const POLL: Duration = Duration::from_millis(200);

/// How long `--wait` may take.
#[derive(Args, Debug, Default)]
pub struct Timeout {
    /// Give up waiting after so long, with exit code 3 [default: never]
    #[arg(long, value_name = "DURATION", requires = "wait", value_parser = parse_duration)]
    timeout: Option<Duration>,
}

impl Timeout {
    /// Starts the clock.
    pub fn start<'a>(&self, client: &'a Client) -> Waiter<'a> {
        Waiter {
            client,
            limit: self.timeout,
            began: Instant::now(),
        }
    }
}

/// Polls the API, under one deadline for all its waits.
pub struct Waiter<'a> {
    client: &'a Client,
    limit: Option<Duration>,
    began: Instant,
}

impl Waiter<'_> {
    /// Asks what is missing until nothing is.
    pub async fn until(
        &self,
        missing: impl AsyncFn() -> Result<Option<String>, CommandError>,
    ) -> Result<(), CommandError> {
        loop {
            match (missing().await?, self.limit) {
                (None, _) => return Ok(()),
                (Some(missing), Some(limit)) if self.began.elapsed() >= limit => {
                    let limit = format_duration(limit);
                    return Err(CommandError::Environment(format!(
                        "after {limit}, {missing}"
                    )));
                }
                _ => sleep(POLL).await,
            }
        }
    }

    /// Waits until a fault is in `goal` or past it, and fails if it could not be carried out.
    pub async fn fault(&self, id: &Value, goal: FaultState) -> Result<Value, CommandError> {
        let behind = |progress: &&Value| {
            let mut earlier = FaultState::VARIANTS
                .iter()
                .copied()
                .filter(|state| *state < goal);
            earlier.any(|state| progress["state"] == state.name())
        };
        let missing = |fault: &Value| {
            let progress = items(&fault["progress"]).iter().find(behind)?;
            let (state, target) = (cell(&progress["state"]), cell(&progress["target"]));
            Some(format!("fault {id} is still {state} on {target}"))
        };
        let path = format!("/v1/faults/{id}");
        self.until(async || Ok(missing(&self.client.get(&path).await?)))
            .await?;
        unless_failed(self.client.get(&path).await?)
    }

    /// Waits until a kind that happens once has happened, and fails if it has hit nothing.
    pub async fn strike(&self, id: &Value) -> Result<Value, CommandError> {
        let path = format!("/v1/faults/{id}");
        let is_to_come = |each: &Value| {
            each["state"] == "pending" && each["hits"].is_null() && each["error"].is_null()
        };
        let missing = |fault: Value| {
            items(&fault["progress"])
                .iter()
                .any(is_to_come)
                .then(|| format!("fault {id} is still pending"))
        };
        self.until(async || Ok(missing(self.client.get(&path).await?)))
            .await?;
        unless_failed(self.client.get(&path).await?)
    }
}

fn unless_failed(fault: Value) -> Result<Value, CommandError> {
    let Some(error) = fault["error"].as_str() else {
        return Ok(fault);
    };
    let message = format!("fault {} failed on {error}", fault["id"]);
    match items(&fault["progress"])
        .iter()
        .all(|each| each["hits"] == 0)
    {
        true => Err(CommandError::Input(message)),
        false => Err(CommandError::Environment(message)),
    }
}
