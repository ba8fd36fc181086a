//! Tells the history what really happens on a node.

use fauxlet_history::{Event, Machine, Run, What};
use fauxlet_model::{Power, RunNews, api};

use super::Host;
use crate::history::History;

impl Host {
    pub fn history(&self) -> &History {
        &self.shared.history
    }

    /// Records a change in its power, its reach or its faults.
    pub fn record_machine(&mut self, is_on: bool) {
        let is_on = is_on && self.life.power() != Power::Off;
        let is_heard = self.kubelet.is_some() && !self.is_partitioned && !self.is_lost;
        let has_faults = !self.faults.is_empty();
        if std::mem::replace(&mut self.recorded, [is_on, is_heard, has_faults]) != self.recorded {
            let node = self.name.to_string();
            self.history().record(What::Machine(Machine {
                node,
                is_on,
                is_heard,
                has_faults,
            }));
        }
    }

    pub fn record_run(&self, news: RunNews) {
        let (pod, container) = (news.pod.to_string(), news.container.to_string());
        if let Some(code) = news.exit_code {
            self.note(
                "container-exited",
                Some(pod.clone()),
                format!("{container}, with exit code {code}"),
            );
        } else if !news.devices.is_empty() {
            let devices = Vec::from_iter(news.devices.iter().map(|it| &*it.0)).join(", ");
            self.note(
                "container-started",
                Some(pod.clone()),
                format!("{container}, with {devices}"),
            );
        }
        self.history().record(What::Run(Run {
            node: self.name.to_string(),
            uid: news.uid.to_string(),
            exit_code: news.exit_code,
            devices: news.devices,
            pod,
            container,
        }));
    }

    pub fn record_event(&self, event: &api::Event) {
        self.history().record(What::Event(Event {
            node: self.name.to_string(),
            pod: event
                .pod
                .as_ref()
                .map(|it| format!("{}/{}", it.namespace, it.name)),
            is_warning: event.warning,
            reason: event.reason.clone(),
            message: event.message.clone(),
        }));
    }
}
