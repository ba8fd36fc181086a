//! The clients of the API server that faults can act on: its own components, and a scenario's programs.

use std::sync::Arc;

use fauxlet_formats::{Component, quoted, suggestion};
use fauxlet_history::What;
use strum::VariantArray;

use super::RefusalKind::Unfit;
use super::running::Core;
use super::{Refusal, Running};
use crate::control_plane::needs;
use crate::gate::Gate;

/// One whose requests go through a gate.
#[derive(Clone)]
pub struct Program {
    pub name: Arc<str>,
    pub gate: Arc<Gate>,
    /// Unset for a scenario's, which the scenario kills and starts when the gate asks.
    pub component: Option<Component>,
}

impl Running {
    /// Opens a gate for a program that works in `namespace`, and lets faults name it.
    pub async fn add_program(&self, name: &str, namespace: &str) -> Result<Arc<Gate>, String> {
        let client = self.core.cluster.client_for_others(namespace).await;
        let gate = Gate::open(client.map_err(|it| it.to_string())?).await;
        let gate = gate.map_err(|error| format!("cannot open a gate: {error}"))?;
        self.core.programs.lock().push((name.into(), gate.clone()));
        Ok(gate)
    }

    /// A scenario's in the order of their starts, and then the components.
    pub fn programs(&self) -> Vec<Program> {
        let components = Component::VARIANTS.iter().filter_map(|component| {
            Some(Program {
                name: component.name().into(),
                gate: self.core.plane()?.gate(*component)?,
                component: Some(*component),
            })
        });
        let own = self.core.programs.lock().clone().into_iter();
        let own = own.map(|(name, gate)| Program {
            name,
            gate,
            component: None,
        });
        own.chain(components).collect()
    }

    pub(super) fn program(&self, name: Option<&str>) -> Result<Program, Refusal> {
        let all = self.programs();
        let found = all
            .iter()
            .find(|it| name.is_none_or(|name| *it.name == *name));
        found.cloned().ok_or_else(|| {
            let message = match name.filter(|_| !all.is_empty()) {
                Some(name) => format!(
                    "no program with a gate has the name {}; {}",
                    quoted(name),
                    suggestion(name, &Vec::from_iter(all.iter().map(|it| &*it.name)))
                ),
                None => "no program has a gate; `start` one in a scenario, or under `up` set `controlPlane.scheduler.gate` or `controlPlane.controllerManager.gate`".to_owned(),
            };
            Refusal::new(Unfit, "program", message)
        })
    }
}

impl Core {
    /// Stops a component for one more fault.
    pub async fn hold(&self, component: Component) -> Result<(), String> {
        let mut holds = self.holds.lock().await;
        *holds.entry(component).or_default() += 1;
        self.tell_of(component, false);
        let plane = self.plane().ok_or("the fleet is stopping")?;
        plane.stop_component(component).await;
        Ok(())
    }

    /// Undoes [`Self::hold`], and waits for the end of the other faults that stop the component, or one that it needs.
    pub async fn let_go(&self, component: Component) -> Result<(), String> {
        let mut holds = self.holds.lock().await;
        let count = holds.entry(component).or_insert(1);
        *count -= 1;
        if *count == 0 {
            holds.remove(&component);
            let plane = self.plane().ok_or("the fleet is stopping")?;
            let started = plane.start_component(component).await;
            started.map_err(|error| error.to_string())?;
            self.tell_of(component, true);
        }
        self.component_started.notify_waiters();
        while needs(component).any(|need| holds.contains_key(&need)) {
            let started = self.component_started.notified();
            drop(holds);
            started.await;
            holds = self.holds.lock().await;
        }
        Ok(())
    }

    /// Records whether a component can be held to its work, which it cannot under a fault in its gate.
    pub fn tell_of(&self, name: Component, is_running: bool) {
        let gate = self.plane().and_then(|it| it.gate(name));
        let up = is_running && gate.is_none_or(|it| !it.has_faults());
        self.host.history.record(What::Component { name, up });
    }
}
