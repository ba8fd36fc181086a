//! The model of a node. It does no I/O.

mod plugin_io;
mod report;

pub use plugin_io::*;
pub use report::*;
