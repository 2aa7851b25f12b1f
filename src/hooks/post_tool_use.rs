//! After tool calls: the line for Claude, or a warning.

use ctxview_core::schedule::{Policy, Results};
use ctxview_core::{Content, Tokens};

use super::{Hook, Reply, lines};
use crate::gauge::{self, Gauge, Hint, Session};
use crate::host::results::{self, Call};
use crate::host::{models, paths};
use crate::options::AwarenessAt;
use crate::savers;

enum Verdict {
    Silence,
    Line(String),
    /// A line is due, and the figure for it has not landed.
    Wait,
}

pub fn answer(hook: &Hook) -> Reply {
    let shortened = shorten(hook);
    Reply {
        context: line(hook, shortened.tool_output.is_some()).into_iter().collect(),
        ..shortened
    }
}

pub fn shorten(hook: &Hook) -> Reply {
    Reply { tool_output: savers::shorten(hook), ..Reply::default() }
}

fn line(hook: &Hook, is_shortened: bool) -> Option<String> {
    let (options, agent) = (hook.options, hook.payload.agent_id.as_deref());
    let aware = match agent {
        Some(_) => options.awareness_subagents,
        None => options.awareness && options.awareness_at != AwarenessAt::Prompts,
    };
    let policy = Policy {
        awareness: aware.then(|| options.awareness_policy()),
        warnings: (options.warnings && agent.is_none()).then(|| options.warning_policy()),
    };
    if policy.awareness.is_none() && policy.warnings.is_none() {
        return None;
    }
    let mut calls = Some(results::calls(hook.payload)).filter(|calls| !calls.is_empty())?;
    if is_shortened {
        calls.iter_mut().for_each(Call::forget_result);
    }
    let main = hook.main_thread();
    let own_file = match agent {
        Some(agent) => Some(paths::subagent_transcript(main.transcript?, agent)?),
        None => None,
    };
    let session = Session { agent, transcript: own_file.as_deref().or(main.transcript), ..main };

    let ids: Vec<_> = calls.iter().filter_map(|call| call.id).collect();
    let awaited = session.transcript.filter(|_| !ids.is_empty());
    let mut verdict = judge(hook, session, &policy, &calls, &ids, awaited.is_some());
    if let (Verdict::Wait, Some(path)) = (&verdict, awaited) {
        gauge::wait_for_calls(path, session.thread(), &ids);
        verdict = judge(hook, session, &policy, &calls, &ids, false);
    }
    if let Verdict::Line(line) = verdict { Some(line) } else { None }
}

fn judge(
    hook: &Hook,
    session: Session,
    policy: &Policy,
    calls: &[Call],
    ids: &[&str],
    may_wait: bool,
) -> Verdict {
    let payload = hook.payload;
    let mut gauge = Gauge::open(hook.env, hook.settings(), session);
    let hint = Hint {
        model: payload.model.as_deref(),
        window: payload.context_window.context_window_size,
        calls: ids,
    };
    let (snapshot, tail) = gauge.read(hint);

    let tokenizer = models::tokenizer(&snapshot.model);
    // Old clients give a call no id, and then no two reports are of the same call.
    let unnamed = || {
        hook.env.now.duration_since(std::time::UNIX_EPOCH).map_or(0, |time| time.as_nanos() as u64)
    };
    let sizes: Vec<(u64, Tokens)> = calls
        .iter()
        .map(|call| (call.id.map_or_else(unnamed, gauge::id_of), call.adds(tokenizer)))
        .collect();
    let last_calls: Vec<_> = tail
        .newest_reply()
        .iter()
        .flat_map(|reply| &reply.calls)
        .map(|call| gauge::id_of(call))
        .collect();
    let held = snapshot.reading.fill().map_or(0, |fill| fill.held.tokens().0);
    let results = Results {
        calls: &sizes,
        last: gauge::last_id(&tail) ^ held.rotate_left(32),
        last_calls: &last_calls,
    };

    let remembers = gauge.remembers();
    let memory = &mut gauge.memory;
    let worth_waiting =
        may_wait && !results.have_landed() && !(memory.is_unrecorded && gauge::last_id(&tail) == 0);
    let verdict = match snapshot.reading.fill() {
        None => {
            let first_contact =
                policy.awareness.is_some_and(|awareness| awareness.is_always_active());
            if first_contact && worth_waiting && snapshot.reading.content == Content::Awaited {
                Verdict::Wait
            } else {
                Verdict::Silence
            }
        }
        Some(fill) => match memory.schedule.consider(policy, &fill, &results) {
            None => Verdict::Silence,
            Some(_) if worth_waiting => Verdict::Wait,
            // With nowhere to note who spoke, one call of each request is picked to.
            Some(_)
                if !remembers
                    && results.have_landed()
                    && !sizes.iter().any(|(id, _)| Some(id) == last_calls.iter().min()) =>
            {
                Verdict::Silence
            }
            Some((line, fill)) => {
                memory.schedule.spoke(line, &fill, &results);
                Verdict::Line(lines::of(line, &fill))
            }
        },
    };
    memory.is_unrecorded |= !may_wait && gauge::last_id(&tail) == 0;
    gauge.save();
    verdict
}
