//! Tests of the model, in virtual time.

mod bench;
mod devices;
mod lifecycle;
mod logs;
mod node;
mod plugins;
mod properties;
mod server;
