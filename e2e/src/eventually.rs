//! Waiting on conditions.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout_at};

/// Long enough for a loaded machine. Only a failing test waits it out.
pub const PATIENCE: Duration = Duration::from_secs(180);

const POLL: Duration = Duration::from_millis(100);

/// Calls `check` until it succeeds, and returns its value. Its error should say what it saw,
/// which `anyhow::ensure!` makes short:
///
/// ```
/// # async fn example(fauxlet: fauxlet_e2e::Fauxlet) {
/// fauxlet_e2e::eventually("the node to be off", || async {
///     let node = fauxlet.get("/v1/nodes/gpu-0").await.json;
///     anyhow::ensure!(node["power"] == "off", "{node}");
///     Ok(())
/// })
/// .await;
/// # }
/// ```
///
/// # Panics
///
/// After [`PATIENCE`], with the last error. Each [`crate::Fauxlet`] then prints its log.
pub async fn eventually<T, F>(what: &str, check: impl FnMut() -> F) -> T
where
    F: Future<Output = anyhow::Result<T>>,
{
    eventually_within(PATIENCE, what, check).await
}

/// [`eventually`], with a deadline of its own.
pub async fn eventually_within<T, F>(limit: Duration, what: &str, mut check: impl FnMut() -> F) -> T
where
    F: Future<Output = anyhow::Result<T>>,
{
    let deadline = Instant::now() + limit;
    let mut last = anyhow::anyhow!("nothing: the first check never returned");
    while Instant::now() < deadline {
        match timeout_at(deadline, check()).await {
            Ok(Ok(value)) => return value,
            Ok(Err(seen)) => last = seen,
            Err(_) => break,
        }
        sleep(POLL).await;
    }
    panic!("waited {limit:?} for {what}; last seen: {last:#}");
}
