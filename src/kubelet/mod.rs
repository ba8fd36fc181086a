//! The model of a node. It does no I/O.
