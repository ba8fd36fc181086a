//! One volume on a node, which undergoes one operation at a time. See `reconciler/`.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::task::{Poll, ready};
use std::time::Duration;

use super::failure::{Failure, Step};
use super::operation::Operation;
use super::source::Source;
use crate::VolumeState;
use crate::api::{Time, Uid};
use crate::kubelet::backoff::Backoff;
use crate::mount::{Lifecycle, Mount};
use crate::world::{Severity, World};

/// The period of a pod's syncs, at which a kubelet looks whether a volume has grown.
const RESYNC: Duration = Duration::from_secs(60);
/// Each look costs a request, so no `timeScale` makes them come faster.
const LEAST_RESYNC: Duration = Duration::from_secs(5);

/// Of a stage or a publish.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    Absent,
    /// A call may or may not have gone through.
    Uncertain,
    /// An earlier kubelet has left it, and no failure proves it absent.
    Reconstructed,
    Done,
}

impl State {
    /// Takes in how a call to set it up has ended.
    fn follow(&mut self, outcome: &Result<(), Failure>) {
        *self = match (outcome, *self) {
            (Ok(()), _) => Self::Done,
            (Err(_), kept @ (Self::Reconstructed | Self::Done)) => kept,
            (Err(failure), kept) if !failure.is_of_call => kept,
            (Err(failure), _) if failure.is_uncertain() => Self::Uncertain,
            (Err(_), _) => Self::Absent,
        };
    }
}

pub enum Wish {
    /// Its pod has not been synced since the kubelet started.
    Unknown,
    Wanted(Arc<Source>),
    Released,
}

pub struct User {
    mount: Mount,
    pub wish: Wish,
    pub state: State,
    /// Whether its pod may start.
    pub is_ready: bool,
    /// Whether it is published again at each sync.
    republishes: bool,
    may_grow: bool,
    /// When its next operation is.
    pub due: Option<Time>,
    backoff: Backoff,
}

impl User {
    pub fn release(&mut self) {
        if !matches!(
            std::mem::replace(&mut self.wish, Wish::Released),
            Wish::Released
        ) {
            (self.is_ready, self.due, self.backoff) =
                (false, Some(Time::default()), Backoff::default());
        }
    }
}

#[derive(Clone)]
pub enum Task {
    Mount(Arc<Source>),
    Unpublish(Mount),
    Unstage,
}

pub struct Volume {
    /// That of its first user.
    pub mount: Mount,
    pub attaches: bool,
    pub stage: State,
    pub users: BTreeMap<Uid, Box<User>>,
    pub operation: Option<Box<(Task, Operation)>>,
    /// Why the last operation has failed.
    pub problem: Option<String>,
    unstage_due: Time,
    backoff: Backoff,
}

impl Volume {
    pub fn new(mount: &Mount) -> Self {
        Self {
            mount: mount.clone(),
            attaches: false,
            stage: State::Absent,
            users: BTreeMap::new(),
            operation: None,
            problem: None,
            unstage_due: Time::default(),
            backoff: Backoff::default(),
        }
    }

    pub fn user(&mut self, mount: &Mount) -> &mut User {
        self.users.entry(mount.pod.clone()).or_insert_with(|| {
            Box::new(User {
                mount: mount.clone(),
                wish: Wish::Unknown,
                state: State::Absent,
                is_ready: false,
                republishes: false,
                may_grow: false,
                due: Some(Time::default()),
                backoff: Backoff::default(),
            })
        })
    }

    pub fn is_over(&self) -> bool {
        self.users.is_empty() && self.stage == State::Absent && self.operation.is_none()
    }

    /// What was due and has not begun waits for something else than a time.
    pub fn deadline(&self, now: Time) -> Option<Time> {
        let times = self.users.values().filter_map(|user| user.due);
        times.chain([self.unstage_due]).filter(|at| *at > now).min()
    }

    pub fn state(&self, is_attached: bool) -> VolumeState {
        let mut users = self.users.values();
        match () {
            () if users.clone().any(|user| user.is_ready) => VolumeState::Mounted,
            () if users.all(|user| matches!(user.wish, Wish::Released)) => VolumeState::Unmounting,
            () if self.attaches && !is_attached => VolumeState::Attaching,
            () => VolumeState::Mounting,
        }
    }

    pub fn run(&mut self, world: &mut World, is_attached: bool, concerned: &mut Vec<Uid>) {
        loop {
            if self.operation.is_none() {
                let is_done = |_: &Uid, user: &mut Box<User>| {
                    matches!(user.wish, Wish::Released) && user.state == State::Absent
                };
                concerned.extend(self.users.extract_if(.., is_done).map(|(pod, _)| pod));
            }
            let open = self.operation.take();
            let next = || {
                Some(Box::new((
                    self.next_task(world, is_attached)?,
                    Operation::default(),
                )))
            };
            let Some(mut open) = open.or_else(next) else {
                return;
            };
            let (task, operation) = &mut *open;
            let outcome = match task {
                Task::Mount(source) => self.set_up(world, operation, source),
                Task::Unpublish(mount) => operation.unpublish(world, mount),
                Task::Unstage => operation.unstage(world, &self.mount),
            };
            match outcome {
                Poll::Ready(outcome) => concerned.extend(self.finish(world, task, outcome)),
                Poll::Pending => return self.operation = Some(open),
            }
        }
    }

    fn next_task(&self, world: &World, is_attached: bool) -> Option<Task> {
        if self.users.is_empty() {
            return (self.stage != State::Absent && world.is_past(self.unstage_due))
                .then_some(Task::Unstage);
        }
        let mut due = self
            .users
            .values()
            .filter(|user| user.due.is_some_and(|at| world.is_past(at)));
        due.find_map(|user| match &user.wish {
            Wish::Wanted(source) if is_attached || !self.attaches => {
                Some(Task::Mount(source.clone()))
            }
            Wish::Released => Some(Task::Unpublish(user.mount.clone())),
            Wish::Wanted(_) | Wish::Unknown => None,
        })
    }

    /// See `GenerateMountVolumeFunc`.
    fn set_up(
        &mut self,
        world: &mut World,
        operation: &mut Operation,
        source: &Source,
    ) -> Poll<Result<(), Failure>> {
        let mount = &source.mount;
        let mut others = self.users.iter().filter(|(pod, _)| **pod != mount.pod);
        if source.access == "ReadWriteOncePod"
            && self.users[&mount.pod].state == State::Absent
            && others.any(|(_, it)| it.state != State::Absent)
        {
            let cause =
                "volume uses the ReadWriteOncePod access mode and is already in use by another pod";
            return Poll::Ready(Err(Step::Publish.fails(cause)));
        }
        if self.stage != State::Done && mount.lifecycle == Lifecycle::Persistent {
            let outcome = ready!(operation.stage(world, source, self.attaches));
            self.stage.follow(&outcome);
            outcome?;
        }
        let attaches = self.attaches;
        let user = self.user(mount);
        if !operation.has_published && (user.state != State::Done || user.republishes) {
            let outcome = ready!(operation.publish(world, source, attaches));
            user.state.follow(&outcome);
            world.save_mount(mount, user.state != State::Absent);
            outcome?;
            user.republishes = operation.must_republish;
        }
        operation.expand(world, source, &mut user.may_grow)
    }

    /// Returns the pod that may now go on.
    fn finish(
        &mut self,
        world: &mut World,
        task: &Task,
        outcome: Result<(), Failure>,
    ) -> Option<Uid> {
        let retry = |backoff: &mut Backoff, world: &World| world.after(backoff.next_of_volume());
        let mount = match task {
            Task::Mount(source) => &source.mount,
            Task::Unpublish(mount) => mount,
            Task::Unstage => &self.mount.clone(),
        };
        let problem = outcome.as_ref().err().map(|failure| failure.message(mount));
        if let Some(news) = problem.as_ref().filter(|_| problem != self.problem) {
            world.note("volume-failed", None, news.clone());
        }
        self.problem = problem;
        match (task, outcome) {
            (Task::Unstage, Ok(())) => self.stage = State::Absent,
            (Task::Unstage, Err(_)) => {
                (self.stage, self.unstage_due) = (State::Uncertain, retry(&mut self.backoff, world))
            }
            (Task::Unpublish(_), Ok(())) => {
                self.user(mount).state = State::Absent;
                world.save_mount(mount, false);
            }
            (Task::Mount(_), _) if matches!(self.user(mount).wish, Wish::Released) => {}
            (Task::Mount(_), Ok(())) => {
                let user = self.user(mount);
                let looks_again = user.republishes || user.may_grow;
                user.due = looks_again.then(|| world.now + world.scaled(RESYNC).max(LEAST_RESYNC));
                user.backoff = Backoff::default();
                return (!std::mem::replace(&mut user.is_ready, true)).then(|| mount.pod.clone());
            }
            (_, Err(failure)) => {
                let user = self.user(mount);
                user.due = Some(retry(&mut user.backoff, world));
                if let Task::Mount(source) = task {
                    for (reason, message) in failure.events(mount, user.is_ready) {
                        world.pod_event(&source.pod, Severity::Warning, reason, message);
                    }
                }
            }
        }
        None
    }
}
