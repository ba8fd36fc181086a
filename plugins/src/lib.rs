//! A device plugin and a DRA driver for devices that do not exist.
