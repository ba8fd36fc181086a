//! `fauxlet validate`.

use std::path::PathBuf;

use clap::Args;

use super::Failure;
use super::output::print_json;
use crate::config::{Fleet, Tree};
use crate::scenario::Scenario;

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet validate fleet.yaml")]
pub struct ValidateArgs {
    /// The file, in YAML or JSON
    file: PathBuf,
}

impl ValidateArgs {
    pub fn run(self) -> Result<(), Failure> {
        if Scenario::is_meant_by(&Tree::read(&self.file)?) {
            return print_json(&Scenario::load(&self.file)?.to_json());
        }
        print_json(&Fleet::load(&self.file)?)
    }
}
