//! `fauxlet list`, `down` and `kubeconfig`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use fauxlet_formats::read_text;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;

use super::CommandError;
use super::output::{Format, print, print_json, remark, table};
use super::registry::{self, DEFAULT_NAME, Found};
use crate::fleet::{KUBECONFIG_FILE, Leftovers};
use crate::process::log_tail;
use crate::temporary::remove_abandoned;

const POLL: Duration = Duration::from_millis(25);

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet list -o json")]
pub struct ListArgs {
    /// How to print
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
}

impl ListArgs {
    pub fn run(self) -> Result<(), CommandError> {
        let state = |it: &Found| if it.is_running { "running" } else { "dead" };
        let all = registry::all();
        if self.output == Format::Json {
            let item = |it: &Found| {
                let mut item = json!(it.fleet);
                item["state"] = json!(state(it));
                item
            };
            return print_json(&json!({"items": Vec::from_iter(all.iter().map(item))}));
        }
        let row = |it: &Found| {
            let (fleet, pid, dir) = (
                &it.fleet,
                it.fleet.pid.to_string(),
                it.fleet.dir.to_string_lossy(),
            );
            let cells = [
                &fleet.name,
                state(it),
                &fleet.command,
                &fleet.context,
                &pid,
                &fleet.url,
                &dir,
            ];
            cells.map(super::output::one_line).into()
        };
        print(table(
            &[
                "NAME", "STATE", "COMMAND", "CONTEXT", "PID", "API", "FOLDER",
            ],
            all.iter().map(row),
        ))
    }
}

/// A fleet of this machine.
#[derive(Args, Debug)]
pub struct Choice {
    /// The fleet's name, as `fauxlet list` shows it
    #[arg(long, conflicts_with = "dir")]
    name: Option<String>,
    /// The fleet's folder, in place of --name
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
}

impl Choice {
    fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(DEFAULT_NAME)
    }

    pub fn dir(&self) -> Result<PathBuf, CommandError> {
        (self.dir.clone()).map_or_else(|| registry::find(self.name()).map(|it| it.dir), Ok)
    }
}

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet down --name ci
  fauxlet down --all")]
pub struct DownArgs {
    #[command(flatten)]
    fleet: Choice,
    /// Every fleet that `list` shows
    #[arg(long, conflicts_with_all = ["name", "dir"])]
    all: bool,
}

impl DownArgs {
    pub async fn run(self) -> Result<(), CommandError> {
        let dir = self
            .fleet
            .dir
            .clone()
            .map(|it| it.canonicalize().unwrap_or(it));
        let mut chosen = registry::all();
        chosen.retain(|it| {
            self.all
                || dir
                    .as_ref()
                    .map_or(it.fleet.name == self.fleet.name(), |dir| {
                        it.fleet.dir == *dir
                    })
        });
        if chosen.is_empty() {
            remark("There is no such fleet; `fauxlet list` shows those that there are.");
        } else if !self.all && chosen.iter().filter(|it| it.is_running).count() > 1 {
            registry::find(self.fleet.name())?;
        }
        let ended = futures::future::join_all(chosen.iter().map(take_down)).await;
        ended.into_iter().collect()
    }
}

async fn take_down(found: &Found) -> Result<(), CommandError> {
    let fleet = &found.fleet;
    if found.is_running {
        // Its lock shows that the ID is still its own.
        let pid = Pid::from_raw(fleet.pid.cast_signed());
        kill(pid, Signal::SIGTERM)
            .map_err(|it| CommandError::Environment(format!("cannot stop {}: {it}", fleet.name)))?;
        while found.again().is_some_and(|it| it.is_running) {
            tokio::time::sleep(POLL).await;
        }
    }
    if found.again().is_some() {
        let last = fleet
            .log
            .as_deref()
            .map(log_tail)
            .filter(|it| !it.is_empty());
        remark(format!(
            "The fleet {} has not stopped cleanly.{}",
            fleet.name,
            last.map_or(String::new(), |it| format!(" Its last words:\n{it}"))
        ));
        // The second is where a long folder's sockets have their shortcut.
        fleet
            .dir
            .parent()
            .into_iter()
            .chain([Path::new("/tmp")])
            .for_each(remove_abandoned);
        if fleet.command == "run" && fleet.is_temporary {
            let left = Leftovers::find(
                fleet.kubeconfig.as_deref(),
                Some(&fleet.context),
                &fleet.name,
                Some(&fleet.owner),
            );
            let removed = async { left.await?.remove().await }.await;
            found.forget();
            removed.map_err(|it| CommandError::Environment(format!(
                "its nodes may be left in the cluster: {it}\nIf that still exists, run `fauxlet clean --name {}` on it.", fleet.name
            )))?;
        }
    }
    found.forget();
    let kept =
        (!fleet.is_temporary).then(|| format!("; {} stays, to resume from", fleet.dir.display()));
    print(format!(
        "{} is down{}",
        fleet.name,
        kept.unwrap_or_default()
    ))
}

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet kubeconfig --name ci      its text
  fauxlet kubeconfig --path         where it is, for KUBECONFIG")]
pub struct KubeconfigArgs {
    #[command(flatten)]
    fleet: Choice,
    /// Print the file's path in place of its text
    #[arg(long)]
    path: bool,
}

impl KubeconfigArgs {
    pub fn run(self) -> Result<(), CommandError> {
        let dir = self.fleet.dir()?;
        let path = std::path::absolute(&dir)
            .unwrap_or(dir)
            .join(KUBECONFIG_FILE);
        let text = read_text(&path).map_err(|error| {
            CommandError::Environment(format!("{}: {error}. Only `fauxlet up` has a kubeconfig; under `fauxlet run`, use your own.", path.display()))
        })?;
        print(if self.path {
            path.to_string_lossy().into_owned()
        } else {
            text.trim_end().to_owned()
        })
    }
}
