//! `fauxlet validate`.

use std::path::{Path, PathBuf};

use clap::Args;
use fauxlet_formats::{Fleet, Problems, Tree};
use serde_json::{Value, json};

use super::CommandError;
use super::output::{print, print_json, remark};
use crate::scenario::{Scenario, find};

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet validate fleet.yaml       prints it with its defaults
  fauxlet validate a.yaml tests/    names each file that is valid")]
pub struct ValidateArgs {
    /// Files in YAML or JSON, folders to search for fleets and scenarios, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl ValidateArgs {
    pub fn run(self) -> Result<(), CommandError> {
        if let [only] = &self.paths[..]
            && !only.is_dir()
        {
            return print_json(&check(only)?);
        }
        let mut is_sound = true;
        let mut refuse = |problems: Problems| {
            remark(problems);
            is_sound = false;
        };
        for path in &self.paths {
            let files = find(
                path,
                &["pools", "pool", "adopt", "behaviors", "controlPlane"],
            )
            .map_err(&mut refuse);
            for file in files.unwrap_or_default() {
                match check(&file) {
                    // A reader that has gone must not hide a later problem.
                    Ok(_) => _ = print(format!("{}: valid", file.display())),
                    Err(problems) => refuse(problems),
                }
            }
        }
        is_sound.then_some(()).ok_or(CommandError::Reported(2))
    }
}

fn check(file: &Path) -> Result<Value, Problems> {
    // Read once, since the file may be a pipe.
    let tree = match file == "-" {
        true => Tree::read(Path::new("/dev/stdin")).map_err(|it| it.in_file(file))?,
        false => Tree::read(file)?,
    };
    if Scenario::is_meant_by(&tree) {
        return Ok(Scenario::of_file(tree, file)?.to_json());
    }
    let fleet = Fleet::of_file(&tree, file)?;
    // Not part of reading it, since `run` and `--kubernetes` do not use this version.
    let checked = fleet.check_version(fleet.control_plane.kubernetes);
    checked.map_err(|why| Problems::unplaced("controlPlane.kubernetes", why).in_file(file))?;
    Ok(json!(fleet))
}
