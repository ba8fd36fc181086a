//! The CSI driver. Its volumes hold no data.

mod controller;
mod node;
mod request;
mod storage;

pub use controller::Controller;
pub use node::CsiDriver;
pub use storage::Storage;
