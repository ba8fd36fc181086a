//! The command line: arguments, printing and exit codes.

mod arguments;
mod chaos;
mod clean;
mod client;
mod detach;
mod explore;
mod fault;
mod faults;
mod fleets;
mod generate;
mod history;
mod journal;
mod kubectl;
mod nodes;
mod output;
mod pool;
mod prepare;
mod progress;
mod registry;
mod runtime;
mod serve;
mod signals;
mod test;
mod validate;
mod wait;

use std::process::ExitCode;
use std::time::Duration;

use clap::{Parser, Subcommand};
use fauxlet_formats::Problems;
use tracing_subscriber::EnvFilter;

use crate::fleet;

/// Where the API listens, and where clients look for it.
const DEFAULT_ADDRESS: &str = "127.0.0.1:10280";

/// A kubelet without the containers: breakable nodes under a real Kubernetes control plane
#[derive(Parser)]
#[command(
    name = "fauxlet",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  fauxlet up                                  a control plane, and three nodes with eight GPUs each
  fauxlet kubectl get nodes
  fauxlet fault reboot node-0 --for 30s

Exit codes: 0 success, 1 a check failed, 2 bad arguments or file, 3 the environment failed."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Start a real control plane and a fleet on it
    Up(serve::UpArgs),
    /// Start a fleet on an existing cluster, such as kind
    Run(serve::RunArgs),
    /// List the fleets of this machine
    List(fleets::ListArgs),
    /// Stop a fleet, or clear away a dead one
    Down(fleets::DownArgs),
    /// Print the kubeconfig of the cluster of `fauxlet up`
    Kubeconfig(fleets::KubeconfigArgs),
    /// Keep a kind cluster's daemons off fake nodes, and give them room
    Prepare(prepare::PrepareArgs),
    /// Run scenario files
    Test(test::TestArgs),
    /// Search for faults under which a scenario, or Kubernetes itself, goes wrong
    Explore(explore::ExploreArgs),
    /// Break nodes of a running fleet
    #[command(subcommand, after_help = fault::EXAMPLES)]
    Fault(fault::FaultArgs),
    /// Bring random faults on a running fleet, and heal them
    Chaos(chaos::ChaosArgs),
    /// List faults, or show how far one has come
    Faults(faults::FaultsArgs),
    /// End faults
    Heal(faults::HealArgs),
    /// List nodes, or show one with its pods, devices and plugins
    Nodes(nodes::NodesArgs),
    /// Change the number of nodes in a pool
    Scale(nodes::ScaleArgs),
    /// Print what has happened to the fleet
    Journal(journal::JournalArgs),
    /// Hold a folder's history to the invariants
    Check(history::CheckArgs),
    /// Make a page, or figures, of the histories of folders
    Report(history::ReportArgs),
    /// Run the matching kubectl on the cluster of `fauxlet up`
    Kubectl(kubectl::KubectlArgs),
    /// Check fleet and scenario files with no cluster
    Validate(validate::ValidateArgs),
    /// Remove what a killed fleet left in a cluster
    Clean(clean::CleanArgs),
    /// Print the pool that matches a real Node and its ResourceSlices
    Pool(pool::PoolArgs),
    /// Print the JSON Schema of fleet or scenario files, for editors
    Schema(generate::SchemaArgs),
    /// Print a shell's completion script
    Completions(generate::CompletionsArgs),
}

impl Command {
    async fn run(self) -> Result<(), CommandError> {
        match self {
            Self::Up(args) => args.run().await,
            Self::Run(args) => args.run().await,
            Self::List(args) => args.run(),
            Self::Down(args) => args.run().await,
            Self::Kubeconfig(args) => args.run(),
            Self::Prepare(args) => args.run().await,
            Self::Test(args) => args.run().await,
            Self::Explore(args) => args.run().await,
            Self::Fault(args) => args.run().await,
            Self::Chaos(args) => args.run().await,
            Self::Faults(args) => args.run().await,
            Self::Heal(args) => args.run().await,
            Self::Nodes(args) => args.run().await,
            Self::Scale(args) => args.run().await,
            Self::Journal(args) => args.run().await,
            Self::Check(args) => args.run(),
            Self::Report(args) => args.run(),
            Self::Kubectl(args) => args.run().await,
            Self::Validate(args) => args.run(),
            Self::Clean(args) => args.run().await,
            Self::Pool(args) => args.run(),
            Self::Schema(args) => args.run(),
            Self::Completions(args) => args.run(),
        }
    }
}

/// Why a command ended early.
#[derive(Debug, thiserror::Error)]
enum CommandError {
    /// Bad arguments, or a bad file or request.
    #[error("fauxlet: {0}")]
    Input(String),
    /// Printed bare, since editors look for `FILE:LINE:COLUMN` at the start of a line.
    #[error(transparent)]
    File(#[from] Problems),
    /// The machine, the cluster or the fleet failed.
    #[error("fauxlet: {0}")]
    Environment(String),
    /// The reader has seen enough, as `head` has.
    #[error("standard output is closed")]
    OutputClosed,
    /// The command has said why, and asks for this exit code.
    #[error("exit code {0}")]
    Reported(u8),
}

impl From<fleet::Error> for CommandError {
    fn from(error: fleet::Error) -> Self {
        match error {
            fleet::Error::Input(message) => Self::Input(message),
            fleet::Error::Environment(message) => Self::Environment(message),
        }
    }
}

/// Runs the `fauxlet` command with the arguments of this process. `live_heap` gives the bytes that it has allocated.
pub fn main(live_heap: fn() -> usize) -> ExitCode {
    crate::memory::LIVE_HEAP.get_or_init(|| live_heap);
    let Err(failure) = parse().and_then(|cli| start_log().and_then(|()| run(cli.command))) else {
        return ExitCode::SUCCESS;
    };
    let code = match failure {
        CommandError::OutputClosed => return ExitCode::SUCCESS,
        CommandError::Reported(code) => return ExitCode::from(code),
        CommandError::Input(_) | CommandError::File(_) => 2,
        CommandError::Environment(_) => 3,
    };
    output::remark(failure);
    ExitCode::from(code)
}

/// clap quotes a bad argument as it is, so the refusal that it prints is of a harmless copy.
fn parse() -> Result<Cli, CommandError> {
    let args = arguments::reorder(std::env::args_os());
    Cli::try_parse_from(&args).map_err(|error| {
        Cli::parse_from(
            args.iter()
                .map(|arg| output::one_line(&arg.to_string_lossy())),
        );
        CommandError::Input(error.to_string())
    })
}

fn run(command: Command) -> Result<(), CommandError> {
    let runtime = runtime::build();
    let runtime =
        runtime.map_err(|error| CommandError::Environment(format!("cannot start: {error}")))?;
    let outcome = runtime.block_on(command.run());
    // A blocking task, such as unpacking a download, must not hold up the exit.
    runtime.shutdown_timeout(Duration::from_secs(2));
    outcome
}

fn start_log() -> Result<(), CommandError> {
    let directives = std::env::var("FAUXLET_LOG").unwrap_or_else(|_| "fauxlet=info".to_owned());
    let filter = EnvFilter::try_new(directives);
    let filter = filter.map_err(|error| CommandError::Input(format!("FAUXLET_LOG: {error}")))?;
    let log = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(|| output::Log);
    // A program that embeds this command may have a subscriber of its own.
    let _ = log.with_ansi(false).with_target(false).try_init();
    Ok(())
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_has_examples_that_parse() {
        let cli = Cli::command();
        for command in cli.get_subcommands().chain([&cli]) {
            let help = command
                .get_after_help()
                .map(ToString::to_string)
                .unwrap_or_default();
            let examples: Vec<_> = help
                .lines()
                .filter(|line| line.starts_with("  fauxlet "))
                .collect();
            assert!(
                !examples.is_empty(),
                "{} has no example",
                command.get_name()
            );
            for example in examples {
                let words = example.trim().split("  ").next().unwrap().split(' ');
                if let Err(error) = Cli::try_parse_from(words) {
                    panic!("{example}\n{error}");
                }
            }
        }
    }

    /// The flags of `fauxlet fault` are its fields, which are checked with those.
    #[test]
    fn the_manual_has_every_command_and_flag() {
        let commands = include_str!("../../docs/commands.md");
        let pages = [
            commands,
            include_str!("../../docs/explore.md"),
            include_str!("../../docs/faults.md"),
            include_str!("../../docs/kind.md"),
            include_str!("../../docs/scenarios.md"),
        ];
        let (table, _) = commands.split_once("| Exit code").unwrap();
        let is_in = |page: &str, name: &str| {
            let mut words = page.split(|c: char| !c.is_alphanumeric() && c != '-');
            words.any(|word| word == name)
        };
        for command in Cli::command().get_subcommands() {
            let name = command.get_name();
            assert!(table.contains(&format!("`{name}")), "{name}");
            for flag in command
                .get_arguments()
                .filter(|it| !it.is_hide_set())
                .filter_map(clap::Arg::get_long)
            {
                let flag = format!("--{flag}");
                assert!(pages.iter().any(|page| is_in(page, &flag)), "{name} {flag}");
            }
        }
    }
}
