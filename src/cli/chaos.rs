//! `fauxlet chaos`.

use std::cell::RefCell;
use std::time::Duration;

use clap::Args;
use fauxlet_formats::schema::OneOrMore;
use fauxlet_formats::{
    Chaos, Component, DurationRange, Fault, SHORTEST_ROUND, Tree, Wish, parse_duration,
};
use futures::future::OptionFuture;
use http::Method;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::CommandError;
use super::client::{Client, ServerArgs};
use super::faults::summary;
use super::output::{print, remark};
use super::signals::Signals;
use super::wait::Timeout;
use crate::chaos::{Prey, rage};
use crate::fleet::FaultState;

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet chaos --for 8h --every 30s..2m
  fauxlet chaos --seed 7 --faults reboot=3,partition      until Ctrl-C")]
pub struct ChaosArgs {
    /// How long it goes on [default: until Ctrl-C]
    #[arg(long = "for", value_name = "DURATION", value_parser = parse_duration)]
    lasts: Option<Duration>,
    /// The time between two faults, or a range
    #[arg(long, value_name = "DURATION", default_value_t = Chaos::usual_pace())]
    every: DurationRange,
    /// The kinds to draw from, each with a weight if you like [default: all that fit]
    #[arg(long, value_name = "KIND[=WEIGHT],...", value_delimiter = ',', value_parser = wish)]
    faults: Vec<Wish>,
    /// Decides every random choice [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    server: ServerArgs,
}

fn wish(text: &str) -> Result<Wish, String> {
    let (kind, weight) = text.split_once('=').unwrap_or((text, "1"));
    let tree = Tree::from(&json!({"kind": kind, "weight": weight}));
    let wishes = tree.decode(|field| field.decode_as::<OneOrMore<Wish>, [Wish; 1]>());
    wishes.map(|[wish]| wish).map_err(|it| it.to_string())
}

struct Remote {
    client: Client,
    /// Those that may not be over.
    faults: RefCell<Vec<u64>>,
}

impl Remote {
    /// Drops the faults that are over, before the fleet forgets them.
    async fn drop_recovered(&self) -> Result<(), CommandError> {
        let all = self.client.get("/v1/faults").await?;
        let live = super::client::items(&all["items"]).iter();
        let live = Vec::from_iter(live.filter(|it| it["state"] != FaultState::Recovered.name()));
        (self.faults.borrow_mut()).retain(|id| live.iter().any(|it| it["id"] == *id));
        Ok(())
    }
}

impl Prey for Remote {
    type Error = CommandError;

    fn programs(&self) -> Vec<String> {
        let gated = [Component::Scheduler, Component::ControllerManager];
        gated.map(|it| it.name().to_owned()).into()
    }

    async fn inject(&self, fault: Fault) -> Result<Result<u64, String>, CommandError> {
        let body = json!(fault);
        let view: Value = match self
            .client
            .call(Method::POST, "/v1/faults", Some(&body))
            .await
        {
            Err(CommandError::Input(why)) => return Ok(Err(why)),
            answer => answer?,
        };
        let id = view["id"].as_u64().unwrap_or_default();
        self.faults.borrow_mut().push(id);
        // A reader that has gone must not leave the fleet broken.
        let _ = print(format!(
            "{}  {body}",
            summary(&view).trim_end_matches(": pending")
        ));
        Ok(Ok(id))
    }

    async fn heal(&self, id: u64) -> Result<(), CommandError> {
        let path = format!("/v1/faults/{id}");
        self.client
            .call(Method::DELETE, &path, None)
            .await
            .map(drop)
    }

    fn nothing_fits(&self, message: String) -> CommandError {
        CommandError::Input(message)
    }
}

impl ChaosArgs {
    pub async fn run(self) -> Result<(), CommandError> {
        if self.every.min < SHORTEST_ROUND {
            let message = format!("--every must be at least {SHORTEST_ROUND:?}");
            return Err(CommandError::Input(message));
        }
        let (mut signals, faults) = (Signals::catch()?, RefCell::default());
        let fleet = Remote {
            client: self.server.client()?,
            faults,
        };
        fleet.drop_recovered().await?;
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
        remark(format!("drawing faults with seed {seed}"));
        let chaos = Chaos {
            lasts: self.lasts.or(Some(Duration::MAX)),
            until: None,
            every: self.every,
            faults: self.faults,
        };
        let over = CancellationToken::new();
        let work = async {
            let ended = rage(&fleet, &chaos, seed, over.cancelled()).await;
            over.cancel();
            ended.and(heal_all(&fleet).await)
        };
        let impatience = async {
            tokio::select! {
                () = over.cancelled() => {}
                Some(()) = OptionFuture::from(self.lasts.map(tokio::time::sleep)) => {}
                () = signals.next() => {}
            }
            over.cancel();
            remark("healing; interrupt to leave at once");
            signals.next().await;
        };
        tokio::select! {
            done = work => done,
            () = impatience => Err(CommandError::Reported(130)),
        }
    }
}

async fn heal_all(fleet: &Remote) -> Result<(), CommandError> {
    fleet.drop_recovered().await?;
    let ids = fleet.faults.take();
    for id in &ids {
        fleet.heal(*id).await?;
    }
    let waiter = Timeout::default().start(&fleet.client);
    for id in ids {
        match waiter.fault(&id.into(), FaultState::Recovered).await {
            // It has hit nothing, as a random fault may.
            Ok(_) | Err(CommandError::Input(_)) => {}
            Err(error) => return Err(error),
        }
    }
    print("all have recovered")
}
