//! Runs fauxlet and real kubelets under real control planes.

mod account;
mod browser;
mod chart;
mod eventually;
mod fauxlet;
mod fields;
mod objects;
mod programs;
mod request;

pub use self::account::kubeconfig_as;
pub use self::browser::Browser;
pub use self::chart::{render_chart, repository_file};
pub use self::eventually::{PATIENCE, eventually, eventually_within};
pub use self::fauxlet::{Builder, Fauxlet, Output, command, short_temp_dir};
pub use self::fields::{condition, is_ready, items};
pub use self::objects::{Objects, pod};
pub use self::programs::{binary, go_program};
pub use self::request::{Reply, json_request, send};
pub use nix::sys::signal::Signal;

pub mod conformance;
pub mod load;
pub mod real_kubelet;
