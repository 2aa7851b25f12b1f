//! What tool results bring.

use ctxview_core::schedule::{Policy, Results, Schedule};
use ctxview_core::{Content, Reading};

use super::words;
use crate::options::{AwarenessAt, Options};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Silence,
    Line(String),
    /// A line is due, and the figure for it has not landed.
    Wait,
}

/// What a caller of [`judge`] is able to do.
#[derive(Debug, Clone, Copy)]
pub struct Means<'a> {
    pub can_wait: bool,
    pub remembers: bool,
    /// How Claude calls the binary, if there is one.
    pub program: Option<&'a str>,
}

/// `None` if the options let no tool result of this agent bring anything.
pub fn policy(options: &Options, is_subagent: bool) -> Option<Policy> {
    let aware = match is_subagent {
        true => options.awareness_subagents,
        false => options.awareness && options.awareness_at != AwarenessAt::Prompts,
    };
    let warns = options.warnings && !is_subagent;
    (aware || warns).then(|| Policy {
        awareness: aware.then(|| options.awareness_policy()),
        warnings: warns.then(|| options.warning_policy()),
    })
}

pub fn judge(
    policy: &Policy,
    reading: &Reading,
    results: &Results,
    means: Means,
    schedule: &mut Schedule,
) -> Verdict {
    let worth_waiting = means.can_wait && !results.have_landed();
    let Some(fill) = reading.fill() else {
        let first_contact = policy.awareness.is_some_and(|awareness| awareness.is_always_active());
        let waits = first_contact && worth_waiting && reading.content == Content::Awaited;
        return if waits { Verdict::Wait } else { Verdict::Silence };
    };
    // With nowhere to note who spoke, one call of each request is picked to.
    let is_picked = results.calls.iter().any(|(id, _)| Some(id) == results.last_calls.iter().min());
    match schedule.consider(policy, &fill, results) {
        None => Verdict::Silence,
        Some(_) if worth_waiting => Verdict::Wait,
        Some(_) if !means.remembers && results.have_landed() && !is_picked => Verdict::Silence,
        Some((line, fill)) => {
            schedule.spoke(line, &fill, results);
            Verdict::Line(words::of(line, &fill, means.program))
        }
    }
}
