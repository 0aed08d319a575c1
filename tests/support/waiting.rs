//! Waiting for another process, a background task or the far end of a socket to catch up.

use std::panic::Location;
use std::time::Duration;

/// Only there to end a test that has failed.
const PATIENCE: Duration = Duration::from_secs(60);

/// Asks until it holds. An `async fn` could not name its caller in the failure.
#[track_caller]
pub fn eventually(holds: impl AsyncFnMut() -> bool) -> impl Future<Output = ()> {
    let caller = Location::caller();
    async move { assert!(comes_to_hold(holds).await, "gave up waiting at {caller}") }
}

/// For a caller that has more to say about a failure.
pub async fn comes_to_hold(mut holds: impl AsyncFnMut() -> bool) -> bool {
    let poll = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(PATIENCE, poll).await.is_ok()
}
