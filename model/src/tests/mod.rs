//! Tests of the model, in virtual time.

mod devices;
mod lifecycle;
mod logs;
mod node;
mod properties;
