//! A node with a scripted API server and plugins, in virtual time, for tests and the fuzzer.

pub mod bench;
pub mod plugins;
pub mod server;
