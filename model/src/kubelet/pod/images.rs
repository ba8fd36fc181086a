//! Image names and pulls. See `images/image_manager.go`.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use fauxlet_formats::{Quirk, format_duration};
use regex::Regex;

use super::PodSync;
use super::start_failure::StartFailure;
use crate::api::{Container, PullPolicy, Seed, Time, Uid};
use crate::image_name::{full_image_name, split_host};
use crate::kubelet::backoff::Backoff;
use crate::world::{Severity, digest};

const FIRST_RETRY: Duration = Duration::from_secs(10);
const LAST_RETRY: Duration = Duration::from_secs(300);
/// How long ErrImagePull stands before a sync turns it into ImagePullBackOff.
const ERROR_SHOWN: Duration = Duration::from_secs(5);

/// Pulls a node's images, one at a time.
#[derive(Default)]
pub struct Puller {
    busy_until: Time,
    failed: BTreeMap<(Uid, String), FailedPull>,
    /// Whether the node has an image that its status does not list yet.
    pub has_new: bool,
}

#[derive(Default)]
struct FailedPull {
    backoff: Backoff,
    until: Time,
    error: String,
}

impl Puller {
    pub fn forget(&mut self, pod: &Uid) {
        self.failed.retain(|(uid, _), _| uid != pod);
    }
}

/// A pull that is under way.
#[derive(Clone, Copy)]
pub struct Pull {
    asked: Time,
    began: Time,
    pub done: Time,
    was_present: bool,
}

impl PodSync<'_> {
    /// Begins to pull the container's image, unless it is there and need not be.
    pub(super) fn begin_pull(
        &mut self,
        container: &Container,
    ) -> Result<Option<Pull>, StartFailure> {
        let (name, image) = (&container.name, &container.image);
        if let Err(cause) = check_image_name(image) {
            let message = format!(
                "Failed to apply default image tag {image:?}: couldn't parse image name {image:?}: {cause}"
            );
            self.container_event(name, Severity::Warning, "InspectFailed", message.clone());
            return Err(StartFailure::of_image("InvalidImageName", message));
        }
        let wish = self.role(container).behavior(&self.behavior(), name);
        let was_present =
            self.has_image(image, wish.pull_for.is_some()) && self.pull_error(container).is_none();
        match container.image_pull_policy {
            PullPolicy::Never | PullPolicy::IfNotPresent if was_present => {
                let mut message = format!("Container image {image:?} already present on machine");
                if self.world.has(Quirk::PulledAccessible) {
                    message += " and can be accessed by the pod";
                }
                self.container_event(name, Severity::Normal, "Pulled", message);
                return Ok(None);
            }
            PullPolicy::Never => {
                let message =
                    format!("Container image {image:?} is not present with pull policy of Never");
                self.container_event(
                    name,
                    Severity::Warning,
                    "ErrImageNeverPull",
                    message.clone(),
                );
                return Err(StartFailure::of_image("ErrImageNeverPull", message));
            }
            PullPolicy::Always | PullPolicy::IfNotPresent => self.check_pull_backoff(container)?,
        }
        self.container_event(
            name,
            Severity::Normal,
            "Pulling",
            format!("Pulling image {image:?}"),
        );
        let seed = self.world.config.seed_for("pull").text(image);
        let takes = wish
            .pull_for
            .filter(|_| !was_present)
            .map(|range| range.sample(&mut seed.rng()));
        let began = self.world.now.max(self.managers.images.busy_until);
        let done = began + takes.unwrap_or_default();
        self.managers.images.busy_until = done;
        Ok(Some(Pull {
            asked: self.world.now,
            began,
            done,
            was_present,
        }))
    }

    fn has_image(&self, image: &str, needs_pull: bool) -> bool {
        let full = full_image_name(image);
        let listed = self.world.config.pool.images.as_ref();
        let is_listed =
            listed.is_none_or(|listed| listed.iter().any(|one| full_image_name(one) == full));
        self.world.machine.images.contains(&full) || is_listed && !needs_pull
    }

    fn pull_error(&self, container: &Container) -> Option<String> {
        let own = || {
            self.role(container)
                .behavior(&self.behavior(), &container.name)
                .pull_error
        };
        self.world
            .faults
            .pull_error(&container.image)
            .map(str::to_owned)
            .or_else(own)
    }

    fn check_pull_backoff(&mut self, container: &Container) -> Result<(), StartFailure> {
        let failed = self
            .managers
            .images
            .failed
            .get(&(self.worker.uid().clone(), container.image.to_string()));
        let Some(failed) = failed.filter(|failed| !self.world.is_past(failed.until)) else {
            return Ok(());
        };
        let short = format!("Back-off pulling image {:?}", container.image);
        let long = format!("{short}: ErrImagePull: {}", failed.error);
        let message = if self.world.has(Quirk::PullBackOffCause) {
            long
        } else {
            short.clone()
        };
        let failure = StartFailure {
            retry: Some(failed.until),
            ..StartFailure::of_image("ImagePullBackOff", message)
        };
        self.container_event(&container.name, Severity::Normal, "BackOff", short);
        Err(failure)
    }

    pub(super) fn finish_pull(
        &mut self,
        container: &Container,
        pull: Pull,
    ) -> Result<(), StartFailure> {
        let (name, image) = (&container.name, &container.image);
        let key = (self.worker.uid().clone(), image.to_string());
        if let Some(error) = self.pull_error(container) {
            self.container_event(
                name,
                Severity::Warning,
                "Failed",
                format!("Failed to pull image {image:?}: {error}"),
            );
            let failed = self.managers.images.failed.entry(key).or_default();
            failed.until = self
                .world
                .after(failed.backoff.next(FIRST_RETRY, LAST_RETRY));
            failed.error.clone_from(&error);
            let retry = Some(self.world.after(ERROR_SHOWN));
            return Err(StartFailure {
                retry,
                ..StartFailure::of_image("ErrImagePull", error)
            });
        }
        self.managers.images.failed.remove(&key);
        if !pull.was_present {
            self.managers.images.has_new |=
                self.world.machine.images.insert(full_image_name(image));
        }
        let since = |time: Time| {
            format_duration(Duration::from_millis((pull.done - time).as_millis() as u64))
        };
        let (took, waited) = (since(pull.began), since(pull.asked));
        let mut message =
            format!("Successfully pulled image {image:?} in {took} ({waited} including waiting)");
        if self.world.has(Quirk::ImageSizeInEvent) {
            message += &format!(". Image size: {} bytes.", image_size(image));
        }
        self.container_event(name, Severity::Normal, "Pulled", message);
        Ok(())
    }
}

/// The runtime names an image that it pulled by its repository, and one that was put there by its ID alone.
pub fn image_id(full_name: &str, was_pulled: bool) -> String {
    if full_name.contains('@') {
        return full_name.to_owned();
    }
    let id = format!("sha256:{}", digest(Seed::default().text(full_name).rng()));
    match full_name.rsplit_once(':') {
        Some((repository, _)) if was_pulled => format!("{repository}@{id}"),
        _ => id,
    }
}

/// A made-up size, the same for each mention of the image.
pub fn image_size(image: &str) -> u64 {
    Seed::default()
        .text(&full_image_name(image))
        .rng()
        .u64(1 << 20..1 << 24)
}

/// The grammar of the distribution project's references.
fn check_image_name(image: &str) -> Result<(), String> {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        let label = "[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?";
        let host = format!(r"({label}(\.{label})*|\[[a-fA-F0-9:]+\])(:[0-9]+)?");
        let part = "[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*";
        let tag = "[a-zA-Z0-9_][a-zA-Z0-9_.-]{0,127}";
        let digest = "sha256:[a-f0-9]{64}|sha384:[a-f0-9]{96}|sha512:[a-f0-9]{128}";
        Regex::new(&format!(
            "^({host}/)?{part}(/{part})*(:{tag})?(@({digest}))?$"
        ))
        .expect("a valid pattern")
    });
    let full = full_image_name(image);
    let repository = split_host(&full).1.split(':').next().unwrap_or_default();
    if repository.contains(char::is_uppercase) {
        Err(format!(
            "invalid reference format: repository name ({repository}) must be lowercase"
        ))
    } else if REFERENCE.is_match(image) {
        Ok(())
    } else {
        Err("invalid reference format".to_owned())
    }
}
