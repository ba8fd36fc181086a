//! `--wait` and `--timeout`.

use std::time::Duration;

use clap::Args;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::Failure;
use super::client::{Client, items};
use super::output::cell;
use crate::config::{format_duration, parse_duration};
use crate::fleet::FaultState;

const POLL: Duration = Duration::from_millis(200);

/// How long `--wait` may take.
#[derive(Args, Debug)]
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
        missing: impl AsyncFn() -> Result<Option<String>, Failure>,
    ) -> Result<(), Failure> {
        loop {
            match (missing().await?, self.limit) {
                (None, _) => return Ok(()),
                (Some(missing), Some(limit)) if self.began.elapsed() >= limit => {
                    let limit = format_duration(limit);
                    return Err(Failure::Environment(format!("after {limit}, {missing}")));
                }
                _ => sleep(POLL).await,
            }
        }
    }

    /// Waits until a fault is in `goal` or past it, and fails if it could not be carried out.
    pub async fn fault(&self, id: &Value, goal: FaultState) -> Result<Value, Failure> {
        let behind = |progress: &&Value| {
            let mut earlier = FaultState::ALL.into_iter().filter(|state| *state < goal);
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
        let fault = self.client.get(&path).await?;
        if let Some(failed) = items(&fault["progress"])
            .iter()
            .find(|each| each["error"].is_string())
        {
            let (target, error) = (cell(&failed["target"]), cell(&failed["error"]));
            return Err(Failure::Environment(format!(
                "fault {id} failed on {target}: {error}"
            )));
        }
        Ok(fault)
    }
}
