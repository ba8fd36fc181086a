//! Starts and stops the kubelet and the plugins, as the machine's [`fauxlet_model::Life`] says.

use std::time::Duration;

use fauxlet_formats::PluginSource;
use fauxlet_model::api::Time;
use fauxlet_model::{Input, KubeletStep, PluginEvent, Power, Reply};
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use tokio::sync::mpsc;

use super::Host;
use crate::cluster::Session;
use crate::host::plugins::{Signal, Which};
use crate::host::time_of_day;

/// The longest that a starting kubelet waits for the plugins that start first.
const HEAD_START: Duration = Duration::from_secs(30);

/// What lives and dies with one kubelet.
pub struct RunningKubelet {
    pub session: Session,
    pub signals: mpsc::Receiver<Signal>,
    pub calls: FuturesUnordered<BoxFuture<'static, (u64, Result<Reply, String>)>>,
    /// Whether it has heard from the API server since it started or was cut off.
    pub is_in_touch: bool,
    /// Until when it may wait for the plugins that start first, and not listen to the API server.
    pub head_start: Option<Time>,
    /// What the other built-in device plugins have said before pods were admitted.
    held: Vec<PluginEvent>,
}

impl Host {
    pub fn must_cut_power(&mut self) -> bool {
        let demands = self.demands;
        if self.life.begins_shutdown(demands) {
            self.note("shutdown", None, "Shutting down".into());
            self.feed(Input::ShutDown);
        }
        self.life.loses_power(demands, self.model.has_shut_down())
    }

    pub async fn cut_power(&mut self) {
        self.kubelet = None;
        self.feed(Input::CutPower);
        self.plugins.power_off().await;
        self.record_machine(false);
        self.first_plugins = Which::First;
        self.note("power-off", None, "The power is off".into());
    }

    /// Brings the next machine in, if that is due. The faults in its devices leave with the old one.
    pub fn replace_machine(&mut self) {
        if self.life.power() != Power::Off || !std::mem::take(&mut self.is_to_be_replaced) {
            return;
        }
        let generation = self.model.replace();
        self.plugins.replace_machine(generation);
        if let Err(error) = self.checkpoints.start_over(generation) {
            self.note(
                "checkpoint-failed",
                None,
                format!("cannot empty the disk: {error}"),
            );
        }
        self.faults
            .retain(|_, fault| !fault.action.is_in_hardware());
        self.spread_faults();
        self.note(
            "replaced",
            None,
            "Another machine has taken its place".into(),
        );
    }

    /// Takes the steps towards a running node that are due.
    pub fn advance(&mut self) {
        let (now, demands) = (time_of_day(), self.demands);
        match self
            .life
            .advance(now, &self.pool.timing, demands, self.kubelet.is_some())
        {
            Some(KubeletStep::Start) => self.try_start_kubelet(now),
            Some(KubeletStep::Stop) => {
                self.stop_kubelet();
                self.note("kubelet-stopped", None, "The kubelet has stopped".into());
            }
            None => {}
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
                self.life.put_off_kubelet(now);
                if problem != self.start_problem {
                    self.note("kubelet-failed", None, cause.clone());
                }
            }
        }
        self.start_problem = problem;
    }

    fn start_kubelet(&mut self, now: Time) -> Result<(), String> {
        self.checkpoints.load(self.model.disk())?;
        self.feed(Input::StartKubelet);
        if let Some(problem) = self.model.problem() {
            return Err(problem.to_owned());
        }
        self.set_lost(false);
        self.kubelet = Some(RunningKubelet {
            signals: self
                .plugins
                .start_kubelet()
                .map_err(|error| error.to_string())?,
            session: if std::mem::replace(&mut self.has_had_kubelet, true) {
                self.link.next_session()
            } else {
                self.link.session()
            },
            calls: FuturesUnordered::new(),
            is_in_touch: false,
            head_start: Some(now + HEAD_START),
            held: Vec::new(),
        });
        self.plugins.start(self.first_plugins);
        Ok(())
    }

    /// Lets the kubelet see its pods, once it knows the plugins that start first.
    fn end_head_start(&mut self, now: Time) {
        let Some(live) = &mut self.kubelet else {
            return;
        };
        if live
            .head_start
            .take_if(|until| *until <= now || self.plugins.is_up(self.first_plugins))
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
            self.first_plugins = Which::First;
            for event in self
                .kubelet
                .as_mut()
                .map(|live| std::mem::take(&mut live.held))
                .unwrap_or_default()
            {
                self.feed(Input::Plugin(event));
            }
        }
        if self
            .life
            .starts_later_plugins(now, &self.pool.timing, self.model.has_admitted())
        {
            self.plugins.start(Which::All);
        }
    }

    /// Keeps a built-in device plugin that has run on from winning the race against a new kubelet's
    /// admission, unless it starts first.
    pub fn hold_back(&mut self, event: PluginEvent) -> Option<PluginEvent> {
        let mut late = self
            .pool
            .hardware()
            .device_plugins
            .iter()
            .filter(|plugin| !plugin.starts_first && self.first_plugins == Which::First);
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
