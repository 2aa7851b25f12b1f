//! At the start of a session, and after a compaction.

use std::path::Path;

use ctxview_carry::card::{self, Compaction};
use ctxview_carry::{Delivery, Session, deliver, history_filter, note};
use ctxview_core::cost::Dollars;
use ctxview_meter::client::Version;
use ctxview_meter::plugin_jobs::PluginJob;
use ctxview_meter::text::one_line;
use ctxview_transcript::files::{session_of, subagent_transcript, subagent_transcripts};

use super::hook::{Hook, Reply};
use crate::state::log;
use crate::{carrier, gauge, relay};

pub fn answer(hook: &Hook) -> Reply {
    let mut reply = Reply::default();
    match carried(hook, hook.payload.source.as_deref().unwrap_or_default()) {
        Ok(None) => {}
        Ok(Some(Delivery { context, notice })) => {
            reply.context.extend(context);
            reply.notice = Some(notice).filter(|it| !it.is_empty());
        }
        Err(error) => {
            let problem = one_line(&format!("{error:#}"));
            reply.notice = Some(format!("ctxview: nothing was carried over: {problem}"));
            log::record(hook.env, format!("cannot carry the work over: {error:#}"));
        }
    }
    reply.notice = reply.notice.or_else(|| cold_cache(hook));
    reply
}

/// A resumed session's row cannot show the cache until the first reply, so this says it.
fn cold_cache(hook: &Hook) -> Option<String> {
    let is_wanted = hook.options.nudge && hook.payload.prompt_cache_likely_expired;
    let cost = Dollars::new(hook.payload.estimated_cache_write_usd.filter(|_| is_wanted)?);
    Some(format!(
        "ctxview: this session's cache has gone cold, so the next prompt will cost about {cost}."
    ))
}

/// A saved note, or the prompts kept over a compaction. The plugin passes no transcript, because it
/// delivers these itself.
fn carried(hook: &Hook, source: &str) -> anyhow::Result<Option<Delivery>> {
    let Hook { env, payload, ref project, ref options, .. } = *hook;
    let Some(transcript) = payload.transcript_path.as_deref() else { return Ok(None) };
    let carrier = &carrier::with_options(env, options, hook.settings(), Some(history_filter()));
    match (source, payload.agent_id.as_deref()) {
        ("startup" | "clear", None) => {
            let cwd = payload.cwd.as_deref().unwrap_or(project);
            let folder = note::folder(env, Some(transcript), project, cwd);
            if source == "clear" || !deliver::is_a_script(carrier) {
                let stored = relay::collect_recent(carrier, &folder, Some(transcript), env);
                log::logged(env, "store a note from the sandbox", stored);
            }
            Ok(deliver::at_start(carrier, &session_of(transcript), &folder, source == "clear")?)
        }
        ("compact", _) if PluginJob::Carry.is_claimed(env) => Ok(None),
        ("compact", None) if may_be_a_subagents(hook, transcript) => Ok(None),
        ("compact", None) => {
            let stored = relay::collect(carrier, transcript, u64::MAX);
            log::logged(env, "store a note from the sandbox", stored);
            let session = Session { transcript, end: gauge::end_of(env, transcript) };
            let compaction = Compaction { session, summary: None, wants_card: options.carry_over };
            Ok(card::after_compaction(carrier, compaction)?)
        }
        ("compact", Some(agent)) if options.carry_over => {
            let own = subagent_transcript(env, transcript, agent).filter(|it| it.is_file());
            let context = own.map(|own| card::for_subagent(carrier, &own, None)).transpose()?;
            Ok(context.map(|context| Delivery { context, notice: String::new() }))
        }
        _ => Ok(None),
    }
}

/// Older versions of Claude Code do not say whose compaction it is. While a subagent is at work, it
/// is taken for the main thread's only if that has reached its threshold.
fn may_be_a_subagents(Hook { env, project, .. }: &Hook, transcript: &Path) -> bool {
    const NAMES_THE_AGENT: Version = Version(2, 1, 358);
    let fill = || gauge::peek(env, Some(transcript), project, None).reading.fill();
    Version::of_parent(env).is_none_or(|version| version < NAMES_THE_AGENT)
        && subagent_transcripts(*env, transcript).iter().any(|it| gauge::is_at_work(it, env))
        && !fill().is_some_and(|it| it.compacts_next())
}
