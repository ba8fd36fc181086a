//! A device plugin, a DRA driver and a CSI driver for devices and volumes that do not exist.
//!
//! Each is a cloneable value that stands for the hardware, with a `serve` future that stands for
//! the plugin's process. Dropping the future is a crash; the devices keep their state for the next.

mod backoff;
pub mod csi;
pub mod device_plugin;
mod devices;
mod digest;
pub mod dra;
pub mod program;
mod registrar;

pub use device_plugin::DevicePlugin;
pub use devices::{Devices, UnknownDevice};
pub use dra::DraDriver;
