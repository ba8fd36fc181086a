//! What users write, as checked types.

#![expect(
    missing_docs,
    reason = "only fauxlet uses it, and a comment must say more than a name"
)]

pub mod arguments;
mod behavior;
mod chaos;
mod document;
mod duration;
mod fault;
mod fleet;
mod import;
pub mod limits;
pub mod names;
mod problem;
mod quantity;
mod quirks;
mod resources;
pub mod schema;
mod selector;
mod shard;
mod shared_map;
mod version;

pub use behavior::*;
pub use chaos::*;
pub use document::*;
pub use duration::*;
pub use fault::*;
pub use fleet::*;
pub use import::*;
pub use problem::*;
pub use quantity::*;
pub use quirks::*;
pub use selector::*;
pub use shard::*;
pub use shared_map::*;
pub use version::*;

#[cfg(test)]
mod tests;
