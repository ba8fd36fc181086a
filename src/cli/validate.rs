//! `fauxlet validate`.

use std::path::PathBuf;

use clap::Args;

use super::Failure;
use super::output::print_json;
use crate::config::Fleet;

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
        print_json(&Fleet::load(&self.file)?)
    }
}
