//! `fauxlet completions` and `fauxlet schema`: files for shells and editors.

use clap::{Args, CommandFactory, ValueEnum};
use clap_complete::Shell;
use fauxlet_formats::Fleet;
use fauxlet_formats::schema::{for_editors, schema_of};
use serde_json::Value;

use super::output::{print, print_json};
use super::{Cli, CommandError};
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
    pub fn run(self) -> Result<(), CommandError> {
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
    pub fn run(self) -> Result<(), CommandError> {
        print_json(&self.kind.schema())
    }
}

impl Kind {
    fn schema(self) -> Value {
        match self {
            Self::Fleet => for_editors("fauxlet fleet", schema_of::<Fleet>(), None),
            Self::Scenario => for_editors("fauxlet scenario", Scenario::schema(), Some(r"\$\{")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_saved_schemas_are_current() {
        for (kind, name) in [(Kind::Fleet, "fleet"), (Kind::Scenario, "scenario")] {
            let path = format!("{}/schemas/{name}.json", env!("CARGO_MANIFEST_DIR"));
            let wanted = format!("{:#}\n", kind.schema());
            if std::env::var_os("FAUXLET_UPDATE_DOCS").is_some() {
                std::fs::write(&path, &wanted).unwrap();
            }
            let is_current = std::fs::read_to_string(path).unwrap() == wanted;
            assert!(is_current, "run this test with FAUXLET_UPDATE_DOCS=1");
        }
    }
}
