//! The `fauxlet` command.

fn main() {}
