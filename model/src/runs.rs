//! Tells of each start and end of a container, whether or not a kubelet sees it.

use crate::Effect;
use crate::api::{Text, Time, Uid};
use crate::kubelet::device_edits::held;
use crate::machine::Run;
use crate::world::World;

/// A container has started or, with an `exit_code`, ended.
#[derive(Clone, Debug, PartialEq)]
pub struct RunNews {
    /// As `namespace/name`.
    pub pod: Text,
    pub uid: Uid,
    pub container: Text,
    pub exit_code: Option<i32>,
    /// At a start, each as `RESOURCE/ID`, or as `DRIVER/POOL/NAME` with the name of its claim.
    pub devices: Vec<(String, Option<String>)>,
}

impl Run {
    fn tell_start(&mut self, uid: &Uid) -> Option<RunNews> {
        let untold = self.untold.as_mut().filter(|it| it.has_start)?;
        untold.has_start = false;
        let devices = self.trace.iter().flat_map(|it| held(&it.edits)).collect();
        Some(RunNews {
            pod: untold.pod.clone(),
            uid: uid.clone(),
            container: self.name.clone(),
            exit_code: None,
            devices,
        })
    }

    fn tell_end(&mut self, uid: &Uid, now: Time) -> Option<RunNews> {
        let exit_code = Some(self.exited(now)?.code);
        let pod = self.untold.take_if(|it| !it.has_start)?.pod;
        Some(RunNews {
            pod,
            uid: uid.clone(),
            container: self.name.clone(),
            exit_code,
            devices: Vec::new(),
        })
    }
}

impl World {
    /// Ends come first, since a start may take the devices that they have left.
    pub fn tell_of_runs(&mut self) {
        let mut later = Vec::new();
        self.machine.pods.visit(self.now, |uid, sandbox| {
            for run in &mut sandbox.containers {
                match (run.tell_start(uid), run.tell_end(uid, self.now)) {
                    (Some(start), end) => later.extend([start].into_iter().chain(end)),
                    (None, end) => self.effects.extend(end.map(|it| Effect::Run(it.into()))),
                }
            }
            false
        });
        (self.effects).extend(later.into_iter().map(|it| Effect::Run(it.into())));
    }
}
