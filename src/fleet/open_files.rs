//! The open-file limit, which decides how many nodes can have real sockets.

use fauxlet_formats::Pool;
use nix::sys::resource::{Resource, getrlimit, setrlimit};

use crate::host::plugins::open_files_per_node;

/// Kept for all that is not a node: the cluster's connections, the API's, logs and checkpoints.
const RESERVE: u64 = 1024;

/// Linux's default ceiling, and a sane figure for a hard limit of infinity.
const CEILING: u64 = 1 << 20;

/// Raises the soft limit as far as this process may, and returns it.
pub fn raise_limit() -> u64 {
    let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) else {
        return RESERVE;
    };
    // macOS reports no hard limit but refuses values above one that it does not tell.
    let attempts = std::iter::successors(Some(hard.min(CEILING)), |limit| Some(limit / 2));
    let mut higher = attempts.take_while(|limit| *limit > soft);
    let granted = higher.find(|limit| setrlimit(Resource::RLIMIT_NOFILE, *limit, hard).is_ok());
    granted.unwrap_or(soft)
}

/// How many of `limit` open files the nodes may take.
pub fn for_nodes(limit: u64) -> u64 {
    limit - RESERVE.min(limit / 2)
}

/// How many open files one node of a pool may take.
pub fn of_node(pool: &Pool, in_memory: bool, has_default_class: bool) -> u64 {
    if in_memory {
        0
    } else {
        open_files_per_node(pool, has_default_class)
    }
}
