//! Kubernetes objects, trimmed to the fields in use, and what a kubelet asks of the API server.
//!
//! These types drop what they do not know, so they are patched into the cluster and never put.

mod meta;
mod node;
mod node_selector;
mod objects;
mod player;
mod pod;
mod pod_status;
mod requirements;
mod seed;
mod sharing;
mod time;
mod traffic;
mod volume;

pub use meta::*;
pub use node::*;
pub use node_selector::*;
pub use objects::*;
pub use player::*;
pub use pod::*;
pub use pod_status::*;
pub use requirements::*;
pub use seed::Seed;
pub use sharing::Text;
use sharing::shared;
pub use time::*;
pub use traffic::*;
pub use volume::*;
