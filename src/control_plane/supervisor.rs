//! Runs the components, and tells an ordered stop from a death.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use fauxlet_formats::Component;
use tokio::sync::{Mutex, oneshot, watch};
use tokio::time::{Instant, sleep};
use tokio_util::task::AbortOnDropHandle;

use super::error::{Death, quote_log};
use super::plan::Launch;
use super::probe::{Health, Probe};
use super::{Error, POLL, STORE};
use crate::process::Process;

/// Long, because a loaded machine is slow, and a component that cannot start exits by itself.
const READY_TIMEOUT: Duration = Duration::from_secs(180);

#[derive(Default)]
struct Status {
    /// Stopped on purpose.
    stopped: BTreeSet<Component>,
    /// The first one only: the others tend to follow from it.
    death: Option<Death>,
}

impl Status {
    /// Whether it, or a component that it cannot start without, is stopped on purpose.
    fn is_held(&self, component: Component) -> bool {
        needs(component).any(|need| self.stopped.contains(&need))
    }
}

/// A component, and those that it cannot start without.
pub fn needs(component: Component) -> impl Iterator<Item = Component> {
    let store = STORE.into_iter().filter(move |need| *need < component);
    store.chain([component])
}

/// The task that owns a component's process.
struct Running {
    stop: oneshot::Sender<()>,
    task: AbortOnDropHandle<()>,
}

pub struct Supervisor {
    launches: BTreeMap<Component, Launch>,
    running: Mutex<BTreeMap<Component, Running>>,
    status: watch::Sender<Status>,
}

impl Supervisor {
    pub fn new(launches: BTreeMap<Component, Launch>) -> Self {
        Self {
            launches,
            running: Mutex::default(),
            status: watch::Sender::default(),
        }
    }

    /// Starts those of `components` that are neither running nor held.
    pub async fn spawn(&self, components: &[Component]) -> Result<(), Error> {
        let mut running = self.running.lock().await;
        for (&component, launch) in self.each(components) {
            let alive = running
                .get(&component)
                .is_some_and(|it| !it.task.is_finished());
            if alive || self.status.borrow().is_held(component) {
                continue;
            }
            running.insert(component, self.run(component, launch)?);
        }
        Ok(())
    }

    fn run(&self, component: Component, launch: &Launch) -> Result<Running, Error> {
        for leftover in &launch.leftovers {
            // If one stays, the component says so in its log.
            let _ = std::fs::remove_file(leftover);
        }
        let start = launch.log.metadata().map_or(0, |log| log.len());
        let mut process = Process::spawn(launch.command(), &launch.log)
            .map_err(|cause| Error::Spawn { component, cause })?;
        tracing::debug!(component = component.name(), pid = process.id(), "started");
        let (stop, told) = oneshot::channel();
        let (status, log, grace) = (self.status.clone(), launch.log.clone(), launch.grace);
        let task = AbortOnDropHandle::new(tokio::spawn(async move {
            let exit = tokio::select! {
                exit = process.wait() => exit,
                _ = told => return drop(process.stop(grace).await),
            };
            let exit = exit.map_or_else(|error| error.to_string(), |exit| exit.to_string());
            status.send_modify(|status| {
                // One that was still starting gives up when what it needs goes away. It is
                // started again when that comes back.
                if !status.is_held(component) {
                    status
                        .death
                        .get_or_insert_with(|| Death::new(component, exit, &log, start));
                }
            });
        }));
        Ok(Running { stop, task })
    }

    /// Waits until each of `components` serves, or is held.
    pub async fn serving(&self, components: &[Component]) -> Result<(), Error> {
        for (&component, launch) in self.each(components) {
            let check = || launch.health.check();
            self.until(component, "become ready", check).await?;
        }
        Ok(())
    }

    /// A client of a component, unless the user's flags have put it out of reach.
    pub fn probe(&self, component: Component) -> Option<&Probe> {
        match &self.launches.get(&component)?.health {
            Health::Https(probe, _) => Some(probe),
            _ => None,
        }
    }

    /// Repeats `check` until it passes or `component`, on which it depends, is held.
    pub async fn until<F: Future<Output = Result<(), String>>>(
        &self,
        component: Component,
        goal: &'static str,
        check: impl Fn() -> F,
    ) -> Result<(), Error> {
        let deadline = Instant::now() + READY_TIMEOUT;
        while !self.status.borrow().is_held(component) {
            let outcome = tokio::select! {
                biased;
                death = self.death() => return Err(death.into()),
                outcome = check() => outcome,
            };
            match outcome {
                Ok(()) => break,
                Err(_) if Instant::now() < deadline => sleep(POLL).await,
                Err(last) => {
                    let log = self.launches.get(&component).map(|it| quote_log(&it.log));
                    return Err(Error::NotReady {
                        component,
                        goal,
                        waited: READY_TIMEOUT,
                        last,
                        log: log.unwrap_or_default(),
                    });
                }
            }
        }
        Ok(())
    }

    /// Stops a component, and holds it until it is released.
    pub async fn stop(&self, component: Component) {
        let mut running = self.running.lock().await;
        self.status
            .send_modify(|status| status.stopped.extend([component]));
        if let Some(Running { stop, task }) = running.remove(&component) {
            drop(stop);
            // The task ends with its process, and does not panic.
            let _ = task.await;
        }
    }

    pub fn release(&self, component: Component) {
        self.status
            .send_if_modified(|status| status.stopped.remove(&component));
    }

    pub async fn death(&self) -> Death {
        let mut status = self.status.subscribe();
        loop {
            if let Some(death) = status.borrow_and_update().death.clone() {
                return death;
            }
            // `self` holds a sender, so the channel stays open.
            let _ = status.changed().await;
        }
    }

    fn each(&self, components: &[Component]) -> impl Iterator<Item = (&Component, &Launch)> {
        (components.iter()).filter_map(|component| self.launches.get_key_value(component))
    }
}
