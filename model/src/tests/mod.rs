//! Tests of the model, in virtual time.

mod cpus;
mod devices;
mod lifecycle;
mod logs;
mod node;
mod pressure;
mod properties;
mod releases;
mod scripts;
mod static_pods;
mod volumes;
