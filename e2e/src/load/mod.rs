//! What the benchmark and the soak share: cheap requests, and readings of a process.

mod metrics;
mod usage;
mod wire;

pub use metrics::total;
pub use usage::Usage;
pub use wire::{Outline, Wire};

/// The name of a node of the pool `node`.
pub fn node_name(index: usize) -> String {
    format!("node-{index}")
}
