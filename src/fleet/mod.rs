//! The set of nodes: pools and scaling, running faults, the journal, and the folder that lets a
//! second start resume.
//!
//! A process may hold several fleets, so nothing here is global, prints, or handles signals.

mod adoption;
mod adoption_rules;
mod checks;
mod choose;
mod cluster_view;
mod edits;
mod error;
mod faults;
mod folder;
mod inject;
mod journal;
mod kind;
mod kubelet_api;
mod nodes;
mod open_files;
mod options;
mod outage;
mod overview;
mod ownership;
mod peers;
mod pods;
mod pools;
mod programs;
mod recording;
mod removal;
mod runner;
mod running;
mod saved;
mod start;
mod turn;
mod volumes;

pub use error::{Error, Refusal, RefusalKind};
pub use faults::{FaultState, FaultView, Progress};
pub use folder::{KUBECTL_FILE, URL_FILE, is_in_use, last_fleet};
pub use journal::{Entry, Filter};
pub use kind::prepare;
pub use nodes::{NodeDetail, NodeView, node_order, split_node_name};
pub use options::{KubeletApi, Options, Target};
pub use overview::{FaultSummary, NodeSummary};
pub use peers::{Membership, PEER_BODY_BYTES, PEER_PATH, PROMPT, Peers};
pub use recording::recorded_faults;
pub use removal::Leftovers;
pub use running::Running;

pub use crate::control_plane::KUBECONFIG_FILE;
