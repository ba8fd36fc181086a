//! Registers the Node and keeps its status true. See `kubelet_node_status.go`.

mod object;
mod status;

use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::{Quantity, Quirk};

use super::backoff::Backoff;
use crate::api::{ApiError, Node, Player, Request, Time, Uid};
use crate::resources::is_extended;
use crate::world::{Severity, World, earliest};
use status::Status;

pub use object::{NO_LOAD_BALANCER_LABEL, provider_id, taints};
pub use status::{Facts, NETWORK_NOT_READY, PRESSURES, Pressure};

/// How often an unchanged status is posted.
const REPORT_PERIOD: Duration = Duration::from_secs(300);
/// How long an edit by somebody else stands, as it does until a real kubelet next looks.
const REPAIR_DELAY: Duration = Duration::from_secs(10);
/// The reason that the node controller writes when it has not heard from a node.
const GIVEN_UP: &str = "NodeStatusUnknown";
const FIRST_RETRY: Duration = Duration::from_millis(100);
const LAST_RETRY: Duration = Duration::from_secs(7);

#[derive(Default)]
pub(crate) struct NodeAgent {
    /// The Node as last seen, even if it has since been deleted.
    node: Arc<Node>,
    presence: Presence,
    /// The request that is open.
    asked: Option<Asked>,
    /// The status that was last written, and the Node that came of it.
    written: Option<(Arc<Status>, Arc<Node>)>,
    /// The status that events have been posted for.
    announced: Option<Arc<Status>>,
    was_unschedulable: bool,
    /// Whether something that goes into the status may have changed.
    pub is_dirty: bool,
    /// Whether extended resources are to be set to zero, as on a machine that was made anew.
    pub forgets_extended: bool,
    backoff: Backoff,
    retry: Option<Time>,
    report: Option<Time>,
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Presence {
    #[default]
    Unregistered,
    /// Creating it failed in a way that suggests it exists.
    Suspected,
    Registered,
    /// A kubelet registers once, so it stays away until the next one starts.
    Deleted,
    /// A Node of this name belongs to somebody else, or the adopted one is gone.
    Foreign,
}

enum Asked {
    Create(Arc<Status>),
    Get,
    Patch(Arc<Status>),
}

impl NodeAgent {
    pub fn node(&self) -> &Node {
        &self.node
    }

    /// Whether this kubelet has a Node, or had one, and so may act on pods.
    pub fn may_run_pods(&self) -> bool {
        matches!(self.presence, Presence::Registered | Presence::Deleted)
    }

    pub fn is_registered(&self) -> bool {
        self.presence == Presence::Registered
    }

    pub fn is_foreign(&self) -> bool {
        self.presence == Presence::Foreign
    }

    /// Whether the API server has all that there is to say.
    pub fn is_current(&self) -> bool {
        self.presence == Presence::Registered && self.asked.is_none() && self.retry.is_none()
    }

    pub fn is_ready(&self) -> bool {
        self.presence == Presence::Registered && self.node.status.is_ready()
    }

    pub fn deadline(&self) -> Option<Time> {
        let may_ask =
            self.asked.is_none() && !matches!(self.presence, Presence::Deleted | Presence::Foreign);
        // Nothing is written before a retry is due.
        earliest([self.retry.or(self.report)]).filter(|_| may_ask)
    }

    /// The way to the API server is open again.
    pub fn retry_now(&mut self) {
        self.retry = None;
        self.is_dirty = true;
    }

    /// Takes in the Node as the watch shows it.
    pub fn observe(&mut self, world: &mut World, node: Option<Arc<Node>>) {
        self.is_dirty = true;
        let Some(node) = node else {
            if world.config.is_adopted() {
                self.presence = Presence::Foreign;
            } else if self.presence == Presence::Registered {
                self.presence = Presence::Deleted;
                self.problem =
                    Some("the Node was deleted; a kubelet restart registers it again".into());
                world.note("node-deleted", None, "The Node was deleted".into());
            }
            return;
        };
        let is_same = node.metadata.uid == self.node.metadata.uid;
        if is_same && node.metadata.is_older_than(&self.node.metadata) {
            return;
        }
        let is_ours = match (&world.config.adopted, Player::of(&node.metadata)) {
            (Some(uid), _) => node.metadata.uid == *uid,
            (None, Some(player)) => player == *world.config.player,
            (None, None) => is_same,
        };
        if !is_ours {
            self.lose(world);
        } else if !is_same && !self.is_foreign() {
            self.register(world, &node.metadata.uid);
        }
        world.config.addresses.note_range(&node.spec.pod_cidr);
        self.node = node;
    }

    /// Somebody else has the Node. This kubelet does nothing more.
    pub fn lose(&mut self, world: &mut World) {
        if std::mem::replace(&mut self.presence, Presence::Foreign) != Presence::Foreign {
            let name = &world.config.name;
            let problem = format!(
                "the Node {name} is somebody else's now, so this fauxlet no longer writes to it"
            );
            world.note("node-lost", None, problem.clone());
            self.problem = Some(problem);
        }
    }

    fn register(&mut self, world: &mut World, node_uid: &Uid) {
        self.presence = Presence::Registered;
        self.problem = None;
        world.machine.registered = world.now;
        world.node_uid = Some(node_uid.clone());
        let interval = world.config.pool.kubelet.lease_interval;
        world.request(Request::KeepLease {
            node_uid: node_uid.clone(),
            interval,
            adopter: (world.config.is_adopted())
                .then(|| (world.config.fleet.clone(), world.config.player.clone())),
        });
        world.request(Request::EnsureCsiNode {
            node_uid: node_uid.clone(),
        });
    }

    pub fn answered(&mut self, world: &mut World, result: Result<Arc<Node>, ApiError>) {
        let Some(asked) = self.asked.take() else {
            return;
        };
        self.is_dirty = true;
        match (asked, result) {
            _ if self.is_foreign() => {}
            (Asked::Get, Ok(node)) => self.observe(world, Some(node)),
            (Asked::Create(status) | Asked::Patch(status), Ok(node)) => {
                if self.presence != Presence::Deleted {
                    self.problem = None;
                    self.observe(world, Some(node.clone()));
                }
                self.written = Some((status, node));
                self.forgets_extended = false;
                self.backoff = Backoff::default();
                let share = 0.5 + world.config.seed_for("report").rng().f64();
                self.report = Some(world.now + REPORT_PERIOD.mul_f64(share));
            }
            (asked, Err(error)) => {
                let is_forbidden =
                    error.code == Some(403) && world.has(Quirk::RegisterAfterForbidden);
                self.presence = match (asked, self.presence) {
                    (Asked::Create(_), Presence::Unregistered)
                        if error.is_conflict() || is_forbidden =>
                    {
                        Presence::Suspected
                    }
                    (Asked::Get, Presence::Suspected) => Presence::Unregistered,
                    (_, presence) => presence,
                };
                self.retry = Some(world.now + self.backoff.next(FIRST_RETRY, LAST_RETRY));
                if self.presence != Presence::Deleted && !error.is_not_found() {
                    self.problem = Some(format!("cannot write the Node: {error}"));
                }
            }
        }
    }

    /// Whether [`Self::sync`] has anything to do.
    pub fn is_due(&self, world: &World) -> bool {
        self.is_dirty || self.deadline().is_some_and(|at| world.is_past(at))
    }

    /// The status that is true now.
    pub fn status(&self, world: &World, facts: &Facts) -> Status {
        if world.config.is_adopted() {
            return Status::of_adopted(world, facts, &self.node.status, self.forgets_extended);
        }
        let mut given = self.node.status.capacity.clone();
        if self.forgets_extended {
            let extended = given.iter_mut().filter(|(name, _)| is_extended(name));
            extended.for_each(|(_, amount)| *amount = Quantity::ZERO);
        }
        Status::new(world, facts, given)
    }

    pub fn sync(&mut self, world: &mut World, facts: &Facts) {
        self.is_dirty = false;
        if self.is_foreign() {
            return;
        }
        let status = self.status(world, facts);
        let same = self.announced.clone().filter(|known| **known == status);
        let status = same.unwrap_or_else(|| Arc::new(status));
        self.announce(world, &status);
        if self.asked.is_some() || self.retry.is_some_and(|at| !world.is_past(at)) {
            return;
        }
        self.retry = None;
        let must_write = self.must_write(world, &status);
        let (asked, request) = match self.presence {
            Presence::Unregistered => {
                let body = object::new_node(world, &status);
                (Asked::Create(status), Request::CreateNode(body))
            }
            Presence::Suspected => (Asked::Get, Request::GetNode),
            Presence::Registered if must_write => {
                let patch = if world.config.is_adopted() {
                    object::adopted_patch(world, &self.node, &self.news(world, &status))
                } else {
                    object::patch(world, &self.node, &status, self.written.is_none())
                };
                (Asked::Patch(status), Request::PatchNode(patch))
            }
            _ => return,
        };
        self.asked = Some(asked);
        world.request(request);
    }

    /// `status` with only the conditions that an adopted node posts. What somebody else has written
    /// stands until the kubelet has news of that condition, or the node controller gives it up.
    fn news(&self, world: &World, status: &Status) -> Status {
        let mut news = status.clone();
        let Some((written, _)) = &self.written else {
            return news;
        };
        let is_report = self.report.is_some_and(|at| world.is_past(at));
        news.conditions.retain(|own| {
            written.condition(&own.kind) != Some(own)
                || self.node.status.condition(&own.kind).is_none_or(|shown| {
                    shown.reason == GIVEN_UP || is_report && shown.status == own.status
                })
        });
        news
    }

    fn must_write(&mut self, world: &World, status: &Status) -> bool {
        let Some((written, result)) = &mut self.written else {
            return true;
        };
        let is_given_up = |node: &Node| {
            node.status
                .condition("Ready")
                .is_some_and(|ready| ready.reason == GIVEN_UP)
        };
        if **written != *status || is_given_up(&self.node) && !is_given_up(result) {
            return true;
        }
        // Comparing with the result, not the wish, keeps a webhook's changes from causing a loop.
        if !object::differs(status, &self.node, result) {
            // The newer one serves as well, and the older need not be kept.
            if is_given_up(&self.node) == is_given_up(result) {
                *result = self.node.clone();
            }
        } else if !world.config.is_adopted() {
            self.report = earliest([self.report, Some(world.after(REPAIR_DELAY))]);
        }
        self.report.is_some_and(|at| world.is_past(at))
    }

    /// Posts the events for what has changed.
    fn announce(&mut self, world: &mut World, status: &Arc<Status>) {
        let name = world.config.name.clone();
        let say = |world: &mut World, reason: &str| {
            world.node_event(
                Severity::Normal,
                reason,
                format!("Node {name} status is now: {reason}"),
            );
        };
        let old_boot = &self.node.status.node_info.boot_id;
        // A Node that was cloned from a template has the template's boot ID.
        let has_booted =
            !old_boot.is_empty() && (!world.config.is_adopted() || self.node.was_adopted());
        if self.announced.is_none() && has_booted && *old_boot != world.machine.boot_id {
            let message = format!(
                "Node {name} has been rebooted, boot id: {}",
                world.machine.boot_id
            );
            world.node_event(Severity::Warning, "Rebooted", message);
        }
        for condition in &status.conditions {
            let before = self
                .announced
                .as_ref()
                .and_then(|before| before.condition(&condition.kind));
            if before.is_none_or(|before| before.status != condition.status) {
                // A kubelet that starts not ready has made no transition.
                let is_news =
                    before.is_some() || condition.kind != "Ready" || condition.status == "True";
                if let Some(reason) = status::event_reason(condition).filter(|_| is_news) {
                    say(world, reason);
                }
                if before.is_some() || condition.kind == "Ready" {
                    let message = format!(
                        "{} is {}: {}",
                        condition.kind, condition.status, condition.message
                    );
                    world.note("node-condition", None, message);
                }
            }
        }
        let unschedulable = self.node.spec.unschedulable;
        if std::mem::replace(&mut self.was_unschedulable, unschedulable) != unschedulable {
            say(
                world,
                if unschedulable {
                    "NodeNotSchedulable"
                } else {
                    "NodeSchedulable"
                },
            );
        }
        self.announced = Some(status.clone());
    }
}
