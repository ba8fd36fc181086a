//! What a kubelet says when a step of a volume fails.

use crate::Mount;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Attach,
    Stage,
    Publish,
    Expand,
    Unpublish,
    Unstage,
}

pub struct Failure {
    step: Step,
    cause: String,
    /// Whether the call of the step was made, and not only something before it.
    pub is_of_call: bool,
}

impl Step {
    pub fn fails(self, cause: impl ToString) -> Failure {
        Failure {
            step: self,
            cause: cause.to_string(),
            is_of_call: false,
        }
    }

    pub fn call_fails(self, cause: String) -> Failure {
        Failure {
            step: self,
            cause,
            is_of_call: true,
        }
    }

    pub fn lacks_driver(self, mount: &Mount) -> Failure {
        let doing = match (self, mount.is_block) {
            (Self::Stage, false) => "attacher.MountDevice failed to create newCsiDriverClient",
            (Self::Stage, true) => "blockMapper.SetUpDevice failed to get CSI client",
            (Self::Publish, false) => "mounter.SetUpAt failed to get CSI client",
            (Self::Publish, true) => "blockMapper.MapPodDevice failed to get CSI client",
            (Self::Unstage, _) => "attacher.UnmountDevice failed to create newCsiDriverClient",
            (Self::Unpublish, _) => "Unmounter.TearDownAt failed to get CSI client",
            (Self::Attach | Self::Expand, _) => "failed to get CSI client",
        };
        self.fails(format!(
            "kubernetes.io/csi: {doing}: driver name {} not found in the list of registered CSI drivers",
            mount.driver
        ))
    }
}

impl Failure {
    pub fn of_expander(self) -> Self {
        self.step.fails(format!(
            "Expander.NodeExpand failed to expand the volume : {}",
            self.cause
        ))
    }

    /// Whether the driver may have done the work all the same, or may be at it still. See `isFinalError`.
    pub fn is_uncertain(&self) -> bool {
        let codes = [
            "Canceled",
            "DeadlineExceeded",
            "Unavailable",
            "ResourceExhausted",
            "Aborted",
        ];
        let rest = self
            .cause
            .strip_prefix("rpc error: code = ")
            .unwrap_or_default();
        codes.iter().any(|code| rest.starts_with(code))
    }

    pub fn message(&self, mount: &Mount) -> String {
        let step = match (self.step, mount.is_block) {
            (Step::Attach, false) => "MountVolume.WaitForAttach",
            (Step::Attach, true) => "MapVolume.WaitForAttach",
            (Step::Stage, false) => "MountVolume.MountDevice",
            (Step::Stage, true) => "MapVolume.SetUpDevice",
            (Step::Publish, false) => "MountVolume.SetUp",
            (Step::Publish, true) => "MapVolume.MapPodDevice",
            (Step::Expand, _) => "NodeExpandVolume.NodeExpandVolume",
            (Step::Unpublish, _) => "UnmountVolume.TearDown",
            (Step::Unstage, _) => "UnmountDevice",
        };
        format!("{step} failed for volume {:?} : {}", mount.name, self.cause)
    }

    /// The reason and the message of each event on a pod, which `is_running` already or waits.
    pub fn events(&self, mount: &Mount, is_running: bool) -> Vec<(&'static str, String)> {
        let reason = if mount.is_block {
            "FailedMapVolume"
        } else {
            "FailedMount"
        };
        match self.step {
            Step::Expand if is_running => vec![("VolumeResizeFailed", self.message(mount))],
            Step::Expand => vec![(
                reason,
                format!(
                    "MountVolume.Setup failed while expanding volume for volume {:?} : {}",
                    mount.name, self.cause
                ),
            )],
            _ => vec![(reason, self.message(mount))],
        }
    }
}
