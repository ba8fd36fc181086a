//! What users write, as checked types.

mod behavior;
mod defaults;
mod duration;
mod fault;
mod fleet;
mod names;
mod problem;
mod quantity;
mod quirks;
mod selector;
mod version;

pub use behavior::*;
pub use duration::*;
pub use fault::*;
pub use fleet::*;
pub use quantity::*;
pub use quirks::*;
pub use selector::*;
pub use version::*;
