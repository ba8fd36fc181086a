//! What a run's history holds, and what follows from it. It uses no file, socket or clock.
//!
//! Give a [`Judge`] each [`Record`] in order, from a run that is over or one that goes on.

#![expect(
    missing_docs,
    reason = "only fauxlet uses it, and a comment must say more than a name"
)]

mod figures;
mod json;
mod judge;
mod nodes;
mod object;
mod placement;
mod record;
mod rule;
mod rules;
mod state;
#[cfg(test)]
mod tests;

pub use figures::{Figures, Levels, Meter};
pub use json::Json;
pub use judge::{Finding, Judge, some_of};
pub use object::{Object, is_built_in, key_in, kind_name};
pub use record::*;
pub use rule::Rule;
pub use rules::RULES;
pub use state::{Change, FaultSpan, State};
