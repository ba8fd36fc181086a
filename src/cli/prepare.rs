//! `fauxlet prepare`.

use clap::Args;

use super::CommandError;
use super::output::{print, remark};
use super::serve::ClusterArgs;
use crate::fleet::prepare;

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet prepare --context kind-kind
  fauxlet prepare --undo --dry-run")]
pub struct PrepareArgs {
    /// Take the changes back
    #[arg(long)]
    undo: bool,
    /// Only list the changes
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    cluster: ClusterArgs,
}

impl PrepareArgs {
    pub async fn run(self) -> Result<(), CommandError> {
        let cluster = (
            self.cluster.kubeconfig.as_deref(),
            self.cluster.context.as_deref(),
        );
        // A reader that has gone must not leave the work half done.
        let changes = prepare(cluster, self.undo, self.dry_run, |it| _ = print(it)).await?;
        remark(match (changes, self.dry_run) {
            (0, _) => "There is nothing to change.",
            (_, true) => "Nothing was changed.",
            (_, false) => "Done.",
        });
        Ok(())
    }
}
