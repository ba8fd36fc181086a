//! What a script may use. `docs/scripts.md` tells users the same.

use std::time::Duration;

pub const SCRIPT_BYTES: usize = 128 << 10;
/// For `eval` and `trap`, of which a script can make any number.
pub const MADE_SCRIPT_BYTES: usize = 16 << 10;
/// One value, one command line, or one utility's input or output.
pub const TEXT_BYTES: usize = 1 << 20;
pub const FIELDS: usize = 100_000;
pub const FRAMES: usize = 512;
pub const FUNCTIONS: usize = 256;
pub const PROCESSES: usize = 64;
/// The variables, stacks and pipes of one container.
pub const MEMORY_BYTES: usize = 8 << 20;
pub const PIPE_BYTES: usize = 64 << 10;
/// What one pod's scripts may write.
pub const FILES: usize = 1024;
pub const FILE_BYTES: usize = 4 << 20;
pub const PATH_BYTES: usize = 1024;
pub const LOG_BYTES: usize = 256 << 10;
pub const ASSUMPTIONS: usize = 32;

/// The steps that a container may take at once. After that it gets [`REFILL`] in each [`PAUSE`].
pub const BURST: i64 = 200_000;
pub const REFILL: i64 = 500;
pub const PAUSE: Duration = Duration::from_millis(250);
/// Handling this many bytes counts as a step.
pub const BYTES_PER_STEP: usize = 64;
/// A container that is more steps than this behind the clock skips some of the way.
pub const CATCH_UP: u64 = 100_000;
/// A sleep of this length never ends.
pub const FOR_EVER: Duration = Duration::from_secs(100 * 365 * 86_400);
