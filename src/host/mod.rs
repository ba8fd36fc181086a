//! One task for each node, which feeds the model and carries out its effects.

pub mod plugins;
