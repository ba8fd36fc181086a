//! `fauxlet completions` and `fauxlet schema`: files for shells and editors.

use clap::{Args, CommandFactory, ValueEnum};
use clap_complete::Shell;
use fauxlet_formats::schema;

use super::output::{print, print_json};
use super::{Cli, Failure};
use crate::scenario::Scenario;

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  source <(fauxlet completions bash)            in ~/.bashrc; likewise for zsh
  fauxlet completions fish                      for ~/.config/fish/completions/fauxlet.fish")]
pub struct CompletionsArgs {
    /// The shell
    shell: Shell,
}

impl CompletionsArgs {
    pub fn run(self) -> Result<(), Failure> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "fauxlet", &mut script);
        print(String::from_utf8_lossy(&script).trim_end())
    }
}

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet schema fleet
  fauxlet schema scenario                       save it, and name it in a file's first line:
                                                # yaml-language-server: $schema=FILE")]
pub struct SchemaArgs {
    /// The kind of file
    kind: Kind,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Kind {
    Fleet,
    Scenario,
}

impl SchemaArgs {
    pub fn run(self) -> Result<(), Failure> {
        print_json(&match self.kind {
            Kind::Fleet => schema::fleet_file(),
            Kind::Scenario => Scenario::schema(),
        })
    }
}
