//! JSON Schemas of what `config` reads.
//!
//! The parts give each value its one JSON type, as the HTTP API asks. [`for_editors`] widens them
//! to all that a file may hold.

mod editors;
mod fault;
mod fleet;
mod pool;
mod values;

pub use editors::*;
pub use fault::*;
pub use fleet::*;
pub use pool::*;
pub use values::*;
