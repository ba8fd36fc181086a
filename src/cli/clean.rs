//! `fauxlet clean`.

use clap::Args;
use clap::builder::NonEmptyStringValueParser;

use super::CommandError;
use super::output::{print, remark};
use super::serve::{ClusterArgs, fleet_name};
use crate::fleet::Leftovers;

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet clean --dry-run
  fauxlet clean --name ci --context kind-kind")]
pub struct CleanArgs {
    /// The fleet whose objects to remove
    #[arg(long, default_value = "default", value_parser = fleet_name)]
    name: String,
    /// Only those of the fauxlet with this ID, which a refused start names
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    owner: Option<String>,
    /// Only list them
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    cluster: ClusterArgs,
}

impl CleanArgs {
    pub async fn run(self) -> Result<(), CommandError> {
        let ClusterArgs {
            kubeconfig,
            context,
        } = self.cluster;
        let leftovers = Leftovers::find(
            kubeconfig.as_deref(),
            context.as_deref(),
            &self.name,
            self.owner.as_deref(),
        )
        .await?;
        for player in leftovers.running() {
            let who = player
                .shard
                .map_or(format!("The fauxlet {}", player.id), |shard| {
                    format!("Shard {shard}")
                });
            remark(format_args!("{who} is running, so its nodes stay."));
        }
        for class in leftovers.shared_classes() {
            remark(format_args!(
                "{class} stays, since its driver has other ResourceSlices."
            ));
        }
        let names = leftovers.names();
        if names.is_empty() {
            remark(format_args!(
                "The fleet {} has nothing to remove in this cluster.",
                self.name
            ));
            return Ok(());
        }
        match print(names.join("\n")) {
            // Exit code 0 must mean that the cluster is clean.
            Ok(()) | Err(CommandError::OutputClosed) => {}
            failed => return failed,
        }
        let verb = if self.dry_run {
            "Would remove"
        } else {
            leftovers.remove().await?;
            "Removed"
        };
        remark(format_args!(
            "{verb} these, and the pods, Leases and CSINodes of the nodes among them."
        ));
        Ok(())
    }
}
