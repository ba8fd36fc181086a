//! End-to-end tests: the `fauxlet` binary under a real control plane, a module per topic.
