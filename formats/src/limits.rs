//! Bounds on what users may write. Each is far above real use, and the manual states them all.

/// The size of a file, an annotation or a request's body.
pub const MAX_DOCUMENT_BYTES: usize = 4 << 20;
/// The size of what kubectl prints of a cluster, for `fauxlet pool`.
pub const MAX_DUMP_BYTES: usize = 512 << 20;
/// Lists and maps inside one another.
pub const MAX_DEPTH: usize = 64;
/// Keys and values, with a copy for each anchor and alias.
pub const MAX_VALUES: usize = 250_000;
/// The text of those keys and values.
pub const MAX_EXPANDED_BYTES: usize = 16 << 20;
/// The problems reported at once.
pub const MAX_PROBLEMS: usize = 100;
/// Text that ends up in a status or an event.
pub const MAX_TEXT_BYTES: usize = 4096;
/// The requirements of a selector in kubectl's syntax, and the values of their sets.
pub const MAX_SELECTOR_TERMS: usize = 1_000;

pub const MAX_POOLS: usize = 1_000;
/// The entries of a fleet's `behaviors`, each of which every pod may be held against.
pub const MAX_BEHAVIORS: usize = 1_000;
/// The nodes of a fleet, over all its pools.
pub const MAX_NODES: u32 = 100_000;
/// The processes that share a fleet.
pub const MAX_SHARDS: u32 = 100;
/// The device plugins of a pool, and likewise its DRA drivers.
pub const MAX_PLUGINS: usize = 32;
/// The devices of one built-in plugin on one node.
pub const MAX_DEVICES: u32 = 10_000;
/// Of a pool's `gpus`, on each node.
pub const MAX_GPUS: u32 = 32;
/// The built-in devices of a fleet, over all its nodes.
pub const MAX_FLEET_DEVICES: u64 = 10_000_000;

/// The steps of a scenario.
pub const MAX_STEPS: usize = 2_000;
/// The cases of a scenario.
pub const MAX_CASES: usize = 200;
/// Its steps times its cases, since each step is checked for each case.
pub const MAX_CASE_STEPS: usize = 20_000;
/// The entries of a scenario's `env`, of its `vars`, and of each case's.
pub const MAX_VARS: usize = 1_000;
/// The memory that a scenario would take if each case had a copy of its fleet, its steps and their
/// manifests, with the values put in.
pub const MAX_SCENARIO_BYTES: usize = 16 << 20;
