//! At the start of a session, and after a compaction.

use ctxview_core::cost::Dollars;

use super::{Hook, Reply};
use crate::state::{self, StateDir};
use crate::{handoff, savers};

/// The client takes 10,000 characters, so the most wanted comes first.
pub fn answer(hook: &Hook) -> Reply {
    let Hook { env, payload, ref project, .. } = *hook;
    let (source, mut reply) = (payload.source.as_deref().unwrap_or_default(), Reply::default());
    if ["startup", "clear"].contains(&source) && payload.agent_id.is_none() {
        let cwd = payload.cwd.as_deref().unwrap_or(project);
        if let Some(delivery) = handoff::deliver(project, cwd, source == "clear", env) {
            reply = Reply { notice: Some(delivery.notice), ..Reply::saying(delivery.context) };
        }
    }
    if let ("compact" | "clear", Some(session)) = (source, &payload.session_id) {
        hook.logged("forget earlier reads", savers::forget_window(env, session));
    }
    reply.notice = reply.notice.or_else(|| cold_cache(hook));
    // That tells the mod that it may leave its files to be cleared away here.
    state::sweep(&StateDir::of(env), env.now);
    reply.context.extend(savers::briefing(hook.options.savers, project, env));
    #[cfg(feature = "code")]
    reply.context.extend(repo_map(hook));
    reply
}

/// For a resumed session, whose row knows nothing of the cache until its first reply.
fn cold_cache(hook: &Hook) -> Option<String> {
    let is_wanted = hook.options.nudge && hook.payload.prompt_cache_likely_expired;
    let cost = Dollars::new(hook.payload.estimated_cache_write_usd.filter(|_| is_wanted)?);
    Some(format!(
        "ctxview: this session's cache has gone cold, so the next prompt will cost about {cost}."
    ))
}

#[cfg(feature = "code")]
fn repo_map(hook: &Hook) -> Option<String> {
    const TIME_LIMIT: std::time::Duration = std::time::Duration::from_millis(1_500);
    // A resumed or forked session has the map already.
    let is_wanted =
        hook.options.repo_map && !matches!(hook.payload.source.as_deref(), Some("resume" | "fork"));
    is_wanted.then(|| crate::code::repo_map(hook.env, &hook.project, TIME_LIMIT))?
}
