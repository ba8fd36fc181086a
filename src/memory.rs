//! What it takes to tell a leak from a store that is still filling.

use std::sync::{LazyLock, OnceLock};

/// Gives the bytes that are allocated. Only the command has an allocator that counts them.
pub static LIVE_HEAP: OnceLock<fn() -> usize> = OnceLock::new();

/// How much a bounded store holds: a hundredth of the usual under `FAUXLET_STORES=small`.
pub fn room(usual: usize) -> usize {
    static IS_SMALL: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os("FAUXLET_STORES").is_some_and(|it| it == "small"));
    if *IS_SMALL {
        usual.div_ceil(100)
    } else {
        usual
    }
}
