//! Power, boot and the kubelet's process: what should run on a machine, given its faults.

use std::time::Duration;

use fauxlet_formats::{Outage, PowerFault, Timing};
use serde::Serialize;
use utoipa::ToSchema;

use crate::api::Time;
use crate::config::Config;

/// How long systemd waits before it starts a failed kubelet again.
const RESTART_WAIT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Power {
    On,
    Off,
    #[default]
    Booting,
    ShuttingDown,
}

/// What the faults of a node ask of its power and its kubelet.
#[derive(Clone, Copy, Default)]
pub struct Demands {
    /// Whether they want the power off, and if so, whether all allow a graceful shutdown.
    outage: Option<bool>,
    bars_kubelet: bool,
}

impl Demands {
    pub fn of<'a>(faults: impl IntoIterator<Item = &'a PowerFault>) -> Self {
        let mut demands = Self::default();
        for fault in faults {
            match *fault {
                PowerFault::Reboot(Outage { graceful })
                | PowerFault::PowerOff(Outage { graceful })
                | PowerFault::Replace(Outage { graceful }) => {
                    demands.outage = Some(graceful && demands.outage != Some(false));
                }
                PowerFault::KubeletRestart | PowerFault::KubeletStop => demands.bars_kubelet = true,
            }
        }
        demands
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KubeletStep {
    Start,
    Stop,
}

/// Where a machine is in its life.
pub struct Life {
    power: Power,
    /// When the boot ends, or the next try to start the kubelet is due.
    until: Option<Time>,
    later_plugins: Later,
    boot_times: fastrand::Rng,
    plugin_times: fastrand::Rng,
}

/// The plugins that do not start first are a DaemonSet's: they come once pods are admitted.
#[derive(Clone, Copy, PartialEq)]
enum Later {
    NotYet,
    At(Time),
    Started,
}

impl Life {
    /// A machine that `is_up` already takes no time to boot.
    pub fn new(config: &Config, is_up: bool) -> Self {
        Self {
            power: if is_up { Power::Booting } else { Power::Off },
            until: None,
            later_plugins: Later::NotYet,
            boot_times: config.seed_for("boot").rng(),
            plugin_times: config.seed_for("plugins").rng(),
        }
    }

    pub fn power(&self) -> Power {
        self.power
    }

    /// Whether everything has been started.
    pub fn is_complete(&self) -> bool {
        self.power == Power::On && self.later_plugins == Later::Started
    }

    pub fn deadline(&self) -> Option<Time> {
        let plugins = match self.later_plugins {
            Later::At(at) => Some(at),
            _ => None,
        };
        self.until.into_iter().chain(plugins).min()
    }

    /// Whether a graceful shutdown begins now.
    pub fn begins_shutdown(&mut self, demands: Demands) -> bool {
        let begins = self.power == Power::On && demands.outage == Some(true);
        if begins {
            self.power = Power::ShuttingDown;
        }
        begins
    }

    /// Whether the power goes now. A shutdown that has begun goes through, even if its fault has ended.
    pub fn loses_power(&mut self, demands: Demands, has_shut_down: bool) -> bool {
        let goes = match self.power {
            Power::Off => false,
            Power::ShuttingDown => {
                has_shut_down || demands.outage == Some(false) || demands.bars_kubelet
            }
            Power::On | Power::Booting => demands.outage.is_some(),
        };
        if goes {
            (self.power, self.until, self.later_plugins) = (Power::Off, None, Later::NotYet);
        }
        goes
    }

    /// Boots as far as is due, and says what is to become of the kubelet.
    pub fn advance(
        &mut self,
        now: Time,
        timing: &Timing,
        demands: Demands,
        has_kubelet: bool,
    ) -> Option<KubeletStep> {
        if self.power == Power::Off && demands.outage.is_none() {
            self.power = Power::Booting;
            self.until = Some(now + timing.boot.sample(&mut self.boot_times));
        }
        self.until.take_if(|until| *until <= now);
        if self.power == Power::Booting && self.until.is_none() {
            self.power = Power::On;
        }
        match (self.power, has_kubelet, demands.bars_kubelet) {
            (Power::On, true, true) => Some(KubeletStep::Stop),
            (Power::On, false, false) if self.until.is_none() => Some(KubeletStep::Start),
            _ => None,
        }
    }

    /// The kubelet could not start, and is tried again later.
    pub fn put_off_kubelet(&mut self, now: Time) {
        self.until = Some(now + RESTART_WAIT);
    }

    /// Has such a kubelet tried again without waiting.
    pub fn retry_now(&mut self) {
        self.until = self.until.filter(|_| self.power != Power::On);
    }

    /// Whether the plugins that do not start first start now.
    pub fn starts_later_plugins(&mut self, now: Time, timing: &Timing, has_admitted: bool) -> bool {
        if has_admitted && self.later_plugins == Later::NotYet {
            self.later_plugins =
                Later::At(now + timing.plugin_start.sample(&mut self.plugin_times));
        }
        let starts = matches!(self.later_plugins, Later::At(at) if at <= now);
        if starts {
            self.later_plugins = Later::Started;
        }
        starts
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::bench::config;

    fn at(seconds: u64) -> Time {
        Time::from_unix(Duration::from_secs(seconds))
    }

    #[test]
    fn a_machine_boots_once_no_fault_keeps_it_off() {
        let timing = Timing {
            boot: Duration::from_secs(20).into(),
            ..Timing::default()
        };
        let mut life = Life::new(&config(|_| {}), false);
        let (off, none) = (
            Demands::of([&PowerFault::PowerOff(Outage { graceful: false })]),
            Demands::default(),
        );
        assert_eq!(
            (life.advance(at(0), &timing, off, false), life.power()),
            (None, Power::Off)
        );
        assert_eq!(
            (life.advance(at(5), &timing, none, false), life.deadline()),
            (None, Some(at(25)))
        );
        assert_eq!(
            life.advance(at(25), &timing, none, false),
            Some(KubeletStep::Start)
        );
    }

    #[test]
    fn a_shutdown_is_graceful_only_while_every_fault_allows() {
        let [graceful, abrupt] =
            [true, false].map(|graceful| PowerFault::Reboot(Outage { graceful }));
        let mut life = Life::new(&config(|_| {}), true);
        life.advance(at(0), &Timing::default(), Demands::default(), false);
        assert!(life.begins_shutdown(Demands::of([&graceful])));
        assert!(!life.loses_power(Demands::default(), false));
        assert!(life.loses_power(Demands::of([&abrupt, &graceful]), false));
    }
}
