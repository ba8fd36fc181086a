//! Finds the binaries of a control plane and runs them.
