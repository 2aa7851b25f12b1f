//! At the start of a session, and after a compaction.

use ctxview_core::cost::Dollars;
use ctxview_meter::options::{Options, Savers};

use super::{Hook, LONGEST_CONTEXT, Reply};
use crate::handoff::{self, Delivery};
use crate::host::settings;
use crate::platform::Env;
use crate::savers;
use crate::state::{self, StateDir};

/// The client takes 10,000 characters, so the most wanted comes first.
pub fn answer(hook: &Hook) -> Reply {
    let Hook { env, payload, ref project, .. } = *hook;
    let (source, mut reply) = (payload.source.as_deref().unwrap_or_default(), Reply::default());
    if let Some(Delivery { context, notice }) = carried(hook, source) {
        reply = Reply { notice: Some(notice), ..Reply::saying(context) };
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

/// The note or the card, for the main thread alone.
fn carried(hook: &Hook, source: &str) -> Option<Delivery> {
    let Hook { env, payload, ref project, ref options, .. } = *hook;
    let transcript = payload.transcript_path.as_deref();
    match source {
        _ if payload.agent_id.is_some() => None,
        "startup" | "clear" => {
            let folder =
                handoff::folder(transcript, project, payload.cwd.as_deref().unwrap_or(project));
            handoff::deliver(&folder, transcript, source == "clear", room(options), env)
        }
        "compact" => handoff::after_compaction(transcript?, options.carry_over, room(options), env),
        _ => None,
    }
}

/// The characters that a note may take, if this hook is to give it whole.
pub fn room_for_a_note(env: &Env) -> usize {
    room(&Options::load(env, &settings::of_user(env)))
}

/// The savers' briefing keeps its place. The repository map has what is left, and may be cut.
fn room(options: &Options) -> usize {
    const BRIEFING: usize = 1_600;
    const WORD_OF_A_CUT: usize = 20;
    LONGEST_CONTEXT - WORD_OF_A_CUT - if options.savers == Savers::Off { 0 } else { BRIEFING }
}

#[cfg(feature = "code")]
fn repo_map(hook: &Hook) -> Option<String> {
    const TIME_LIMIT: std::time::Duration = std::time::Duration::from_millis(1_500);
    // A resumed or forked session has the map already.
    let is_wanted =
        hook.options.repo_map && !matches!(hook.payload.source.as_deref(), Some("resume" | "fork"));
    is_wanted.then(|| crate::code::repo_map(hook.env, &hook.project, TIME_LIMIT))?
}
