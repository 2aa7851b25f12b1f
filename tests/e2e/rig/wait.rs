//! Waiting for a condition, with a limit that only a real fault reaches.

use std::thread;
use std::time::{Duration, Instant};

pub const POLL: Duration = Duration::from_millis(40);

/// `CTXVIEW_TEST_TIMEOUT` is in seconds.
pub fn patience() -> Duration {
    let seconds = std::env::var("CTXVIEW_TEST_TIMEOUT").ok().and_then(|text| text.parse().ok());
    Duration::from_secs(seconds.unwrap_or(120))
}

/// The first thing that `probe` finds within `limit`.
pub fn within<T>(limit: Duration, mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        let (late, found) = (start.elapsed() > limit, probe());
        if late || found.is_some() {
            return found;
        }
        thread::sleep(POLL);
    }
}
