//! `fauxlet validate`.

use std::path::PathBuf;

use clap::Args;
use fauxlet_formats::{Fleet, Problems, Tree};

use super::CommandError;
use super::output::print_json;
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
    pub fn run(self) -> Result<(), CommandError> {
        // Read once, since the file may be a pipe.
        let tree = Tree::read(&self.file)?;
        if Scenario::is_meant_by(&tree) {
            return print_json(&Scenario::of_file(tree, &self.file)?.to_json());
        }
        let fleet = Fleet::of_file(&tree, &self.file)?;
        // Not part of reading it, since `run` and `--kubernetes` do not use this version.
        let checked = fleet.check_version(fleet.control_plane.kubernetes);
        checked.map_err(|why| {
            Problems::unplaced("controlPlane.kubernetes", why).in_file(&self.file)
        })?;
        print_json(&fleet)
    }
}
