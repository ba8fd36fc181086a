//! Power, boot and the kubelet's process: what runs on a node, given its faults.

use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use tokio::sync::mpsc;

use super::plugins::{Signal, Which};
use super::task::Host;
use super::{Power, time_of_day};
use crate::api::Time;
use crate::cluster::Session;
use crate::config::{Action, PluginSource};
use crate::kubelet::{Config, Input, Origin, PluginEvent, Reply};

/// The longest that a starting kubelet waits for the plugins that start first.
const HEAD_START: Duration = Duration::from_secs(30);
/// How long systemd waits before it starts a failed kubelet again.
const RESTART_WAIT: Duration = Duration::from_secs(10);

/// Where a machine is in its life.
pub struct Life {
    pub power: Power,
    /// When the boot ends, or the next try to start the kubelet is due.
    until: Option<Time>,
    /// The plugins that the next kubelet waits for.
    first: Which,
    later_plugins: Later,
    has_had_kubelet: bool,
    boot_times: fastrand::Rng,
    plugin_times: fastrand::Rng,
    /// Why the kubelet could not start.
    pub problem: Option<String>,
}

/// The plugins that do not start first are a DaemonSet's: they come once pods are admitted.
#[derive(Clone, Copy, PartialEq)]
enum Later {
    NotYet,
    At(Time),
    Started,
}

/// What lives and dies with one kubelet.
pub struct Live {
    pub session: Session,
    pub signals: mpsc::Receiver<Signal>,
    pub calls: FuturesUnordered<BoxFuture<'static, (u64, Result<Reply, String>)>>,
    /// Whether it has heard from the API server since it started or was cut off.
    pub is_in_touch: bool,
    /// Until when it may wait for the plugins that start first.
    head_start: Option<Time>,
    /// What the other built-in device plugins have said before pods were admitted.
    held: Vec<PluginEvent>,
}

impl Live {
    pub fn listens_to_api(&self) -> bool {
        self.head_start.is_none()
    }
}

impl Life {
    /// A node that is already in the cluster is up at once, and its plugins are not late.
    pub fn new(config: &Config, is_registered: bool) -> Self {
        let is_back = is_registered || config.origin == Origin::Resumed;
        Self {
            power: if is_back { Power::Booting } else { Power::Off },
            until: None,
            first: if is_back {
                Which::FirstAndBuiltIn
            } else {
                Which::First
            },
            later_plugins: Later::NotYet,
            has_had_kubelet: false,
            boot_times: config.seed_for("boot").rng(),
            plugin_times: config.seed_for("plugins").rng(),
            problem: None,
        }
    }

    /// Whether everything has been started.
    pub fn is_complete(&self) -> bool {
        self.power == Power::On && self.later_plugins == Later::Started
    }

    /// Has a kubelet that failed tried again without waiting.
    pub fn retry_now(&mut self) {
        self.until = self.until.filter(|_| self.power != Power::On);
    }
}

impl Host {
    /// Whether the faults want the power off, and if so, whether all allow a graceful shutdown.
    fn outage(&self) -> Option<bool> {
        let outages = self
            .faults
            .values()
            .filter_map(|fault| match *fault.action {
                Action::Reboot { graceful } | Action::PowerOff { graceful } => Some(graceful),
                _ => None,
            });
        outages.min()
    }

    pub fn must_cut_power(&mut self) -> bool {
        if self.life.power == Power::On && self.outage() == Some(true) {
            self.life.power = Power::ShuttingDown;
            self.note("shutdown", None, "Shutting down".into());
            self.feed(Input::ShutDown);
        }
        match self.life.power {
            Power::Off => false,
            Power::ShuttingDown => {
                self.model.has_shut_down()
                    || self.outage() == Some(false)
                    || self.is_kubelet_barred()
            }
            Power::On | Power::Booting => self.outage().is_some(),
        }
    }

    pub async fn cut_power(&mut self) {
        self.kubelet = None;
        self.feed(Input::CutPower);
        self.plugins.power_off().await;
        let life = &mut self.life;
        (life.power, life.until, life.first, life.later_plugins) =
            (Power::Off, None, Which::First, Later::NotYet);
        self.note("power-off", None, "The power is off".into());
    }

    fn is_kubelet_barred(&self) -> bool {
        self.faults
            .values()
            .any(|fault| matches!(*fault.action, Action::KubeletRestart | Action::KubeletStop))
    }

    pub fn life_deadline(&self) -> Option<Time> {
        let plugins = match self.life.later_plugins {
            Later::At(at) => Some(at),
            _ => None,
        };
        [
            self.life.until,
            plugins,
            self.kubelet.as_ref().and_then(|live| live.head_start),
        ]
        .into_iter()
        .flatten()
        .min()
    }

    /// Takes the steps towards a running node that are due.
    pub fn advance(&mut self) {
        let now = time_of_day();
        if self.life.power == Power::Off && self.outage().is_none() {
            self.life.power = Power::Booting;
            self.life.until = Some(now + self.pool.timing.boot.sample(&mut self.life.boot_times));
        }
        self.life.until.take_if(|until| *until <= now);
        if self.life.power == Power::Booting && self.life.until.is_none() {
            self.life.power = Power::On;
        }
        if self.life.power == Power::On {
            match (&self.kubelet, self.is_kubelet_barred()) {
                (Some(_), true) => {
                    self.stop_kubelet();
                    self.note("kubelet-stopped", None, "The kubelet has stopped".into());
                }
                (None, false) if self.life.until.is_none() => self.try_start_kubelet(now),
                _ => {}
            }
        }
        self.end_head_start(now);
        self.start_later_plugins(now);
    }

    fn stop_kubelet(&mut self) {
        self.kubelet = None;
        self.plugins.stop_kubelet();
        self.feed(Input::StopKubelet);
    }

    fn try_start_kubelet(&mut self, now: Time) {
        let problem = self.start_kubelet(now).err();
        match &problem {
            None => self.note("kubelet-started", None, "The kubelet has started".into()),
            Some(cause) => {
                self.stop_kubelet();
                self.life.until = Some(now + RESTART_WAIT);
                if problem != self.life.problem {
                    self.note("kubelet-failed", None, cause.clone());
                }
            }
        }
        self.life.problem = problem;
    }

    fn start_kubelet(&mut self, now: Time) -> Result<(), String> {
        self.checkpoints.load(self.model.disk())?;
        self.feed(Input::StartKubelet);
        if let Some(problem) = self.model.problem() {
            return Err(problem.to_owned());
        }
        self.set_lost(false);
        self.kubelet = Some(Live {
            signals: self
                .plugins
                .start_kubelet()
                .map_err(|error| error.to_string())?,
            session: if std::mem::replace(&mut self.life.has_had_kubelet, true) {
                self.link.next_session()
            } else {
                self.link.session()
            },
            calls: FuturesUnordered::new(),
            is_in_touch: false,
            head_start: Some(now + HEAD_START),
            held: Vec::new(),
        });
        self.plugins.start(self.life.first);
        Ok(())
    }

    /// Lets the kubelet see its pods, once it knows the plugins that start first.
    fn end_head_start(&mut self, now: Time) {
        let Some(live) = &mut self.kubelet else {
            return;
        };
        if live
            .head_start
            .take_if(|until| *until <= now || self.plugins.is_up(self.life.first))
            .is_some()
        {
            while let Some(signal) = self
                .kubelet
                .as_mut()
                .and_then(|live| live.signals.try_recv().ok())
            {
                self.signal(signal);
            }
        }
    }

    fn start_later_plugins(&mut self, now: Time) {
        if self.model.has_admitted() {
            self.life.first = Which::First;
            for event in self
                .kubelet
                .as_mut()
                .map(|live| std::mem::take(&mut live.held))
                .unwrap_or_default()
            {
                self.feed(Input::Plugin(event));
            }
            if self.life.later_plugins == Later::NotYet {
                self.life.later_plugins = Later::At(
                    now + self
                        .pool
                        .timing
                        .plugin_start
                        .sample(&mut self.life.plugin_times),
                );
            }
        }
        if matches!(self.life.later_plugins, Later::At(at) if at <= now) {
            self.life.later_plugins = Later::Started;
            self.plugins.start(Which::All);
        }
    }

    /// Keeps a built-in device plugin that has run on from winning the race against a new kubelet's
    /// admission, unless it starts first.
    pub fn hold_back(&mut self, event: PluginEvent) -> Option<PluginEvent> {
        let mut late = self
            .pool
            .device_plugins
            .iter()
            .filter(|plugin| !plugin.starts_first && self.life.first == Which::First);
        let is_late = late.any(|plugin| matches!(&plugin.source, PluginSource::BuiltIn(own) if event.resource() == Some(&own.resource)));
        let Some(live) = self
            .kubelet
            .as_mut()
            .filter(|_| is_late && !self.model.has_admitted())
        else {
            return Some(event);
        };
        // Only the last of each kind matters, which bounds the list.
        let kind = std::mem::discriminant(&event);
        live.held.retain(|held| {
            std::mem::discriminant(held) != kind || held.resource() != event.resource()
        });
        live.held.push(event);
        None
    }
}
