//! The plugins that are not built in, and that a node waits for after a fault.
//!
//! Nothing says which of them a node should have, so it waits for those that it had, for a while.

use std::collections::BTreeMap;
use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::PluginKind;
use tokio::time::{Instant, sleep_until};

use super::context::Context;
use super::endpoint::Endpoint;
use super::name::Name;

const PATIENCE: Duration = Duration::from_secs(30);
/// A driver on the upstream library replaces wiped slices after 30 s, and new ones after a minute.
const PATIENCE_FOR_SLICES: Duration = Duration::from_secs(90);

#[derive(Default)]
pub struct Awaited {
    /// Each with whether it had ResourceSlices.
    plugins: BTreeMap<Name, bool>,
    /// Those that it has waited for in vain.
    overdue: BTreeMap<Name, bool>,
    until: Option<Instant>,
}

impl Awaited {
    /// Notes who is there before something that may drive them away, and starts the wait anew.
    pub fn expect(&mut self, context: &Context, endpoints: &[Arc<Endpoint>]) {
        let is_outside = |endpoint: &&Arc<Endpoint>| {
            let owner = endpoint.owner.as_ref();
            owner.is_none_or(|run| context.managed[run.plugin].is_command())
        };
        // One that was started by hand may have been stopped for good, but the pool's are due again.
        let is_pools = |name: &Name| context.managed.iter().any(|it| it.names().contains(name));
        let overdue = std::mem::take(&mut self.overdue).into_iter();
        self.plugins
            .extend(overdue.filter(|(name, _)| is_pools(name)));
        for endpoint in endpoints.iter().filter(is_outside).filter(|it| it.is_up()) {
            let had_slices = self.plugins.entry(endpoint.name.clone()).or_default();
            *had_slices |= has_slices(context, &endpoint.name);
        }
        let patience = self.plugins.values().map(|had_slices| match had_slices {
            true => PATIENCE_FOR_SLICES,
            false => PATIENCE,
        });
        self.until = patience.max().map(|patience| Instant::now() + patience);
    }

    /// Whether all are as they were, but for those that a fault keeps away.
    pub fn are_back(&self, context: &Context, endpoints: &[Arc<Endpoint>]) -> bool {
        missing(&self.plugins, context, endpoints).next().is_none()
    }

    /// Those that it has given up on and still lacks, as `the DRA driver gpu.example.com`.
    pub fn given_up(&self, context: &Context, endpoints: &[Arc<Endpoint>]) -> Option<Arc<str>> {
        let names = missing(&self.overdue, context, endpoints).map(|name| format!("the {name}"));
        let names = names.collect::<Vec<_>>().join(" and ");
        (!names.is_empty()).then(|| names.into())
    }

    /// Its time is up.
    pub fn give_up(&mut self, context: &Context, endpoints: &[Arc<Endpoint>]) {
        let names = missing(&self.plugins, context, endpoints);
        self.overdue = names
            .map(|name| (name.clone(), self.plugins[name]))
            .collect();
        self.forget(context);
    }

    /// Waits no more, but for those that a fault keeps away.
    pub fn forget(&mut self, context: &Context) {
        self.plugins.retain(|name, _| is_obstructed(context, name));
        self.until = None;
    }

    /// Resolves when the time is up.
    pub async fn overdue(&self) {
        match self.until {
            Some(until) => sleep_until(until).await,
            None => pending().await,
        }
    }
}

fn missing<'a>(
    plugins: &'a BTreeMap<Name, bool>,
    context: &Context,
    endpoints: &[Arc<Endpoint>],
) -> impl Iterator<Item = &'a Name> {
    plugins.iter().filter_map(|(name, had_slices)| {
        let is_up = endpoints.iter().any(|it| it.name == *name && it.is_up());
        let is_back = is_up && (!had_slices || has_slices(context, name));
        (!is_back && !is_obstructed(context, name)).then_some(name)
    })
}

fn is_obstructed(context: &Context, name: &Name) -> bool {
    context.faults.obstructs(std::slice::from_ref(name))
}

fn has_slices(context: &Context, name: &Name) -> bool {
    name.kind == Some(PluginKind::DraDriver) && !context.setup.link.slices(name.text()).is_empty()
}
