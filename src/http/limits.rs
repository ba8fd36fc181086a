//! What one client may ask of the API. `docs/http.md` states the same figures.

use std::ops::RangeInclusive;
use std::time::Duration;

/// Open connections.
pub const CONNECTIONS: usize = 128;

/// Followers of the journal and of the overview, who must leave connections for others.
pub const FOLLOWERS: usize = 32;

/// A request's line and headers.
pub const HEAD_BYTES: usize = 64 << 10;

/// A request's body: enough to name 10,000 nodes.
pub const BODY_BYTES: usize = 1 << 20;

/// Arrays and objects inside one another. The deepest valid request has five levels.
pub const NESTING: usize = 16;

/// The time to send a head, the time to send a body, and the time that a connection may idle.
pub const READ_TIME: Duration = Duration::from_secs(10);

/// The time that a client may read nothing of an answer.
pub const WRITE_TIME: Duration = Duration::from_secs(30);

/// The items of one page of a list, at most and by default.
pub const PAGE: usize = 5000;
pub const DEFAULT_PAGE: usize = 500;

/// A fault's `id` or an entry's `seq`, which the description gives as an `int64`.
pub const SERIALS: RangeInclusive<u64> = 0..=i64::MAX as u64;
