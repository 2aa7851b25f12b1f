//! At the start of a session, and after a compaction.

use super::{Hook, Reply};
use crate::{handoff, savers};

/// The client takes 10,000 characters, so the most wanted comes first.
pub fn answer(hook: &Hook) -> Reply {
    let mut reply = handoff::deliver(hook);
    reply.context.extend(savers::briefing(hook));
    #[cfg(feature = "code")]
    reply.context.extend(repo_map(hook));
    reply
}

#[cfg(feature = "code")]
fn repo_map(hook: &Hook) -> Option<String> {
    const TIME_LIMIT: std::time::Duration = std::time::Duration::from_millis(1_500);
    // A resumed or forked session has the map already.
    let is_wanted =
        hook.options.repo_map && !matches!(hook.payload.source.as_deref(), Some("resume" | "fork"));
    is_wanted
        .then(|| crate::navigate::repo_map(hook.env, &hook.payload.project(hook.env), TIME_LIMIT))?
}
