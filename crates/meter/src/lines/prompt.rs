//! What a prompt brings.

use ctxview_core::Fill;
use ctxview_core::schedule::Id;

use super::words;
use crate::fingerprint;
use crate::gauge::Memory;
use crate::options::{AwarenessAt, Options};

#[derive(Debug, Clone, Copy)]
pub struct Prompt<'a> {
    pub turn: &'a str,
    pub text: &'a str,
    /// The conversation's [`super::position`].
    pub position: Id,
    /// Whether the turn has already begun. It matters only for a turn that [`is_known`].
    pub turn_is_running: bool,
}

/// Whether the last prompt came under this turn's id too.
pub fn is_known(turn: &str, memory: &Memory) -> bool {
    memory.prompt.is_some_and(|(last, _)| last == fingerprint(turn))
}

/// False for a prompt that a second registration reports again, and for one typed during a turn.
pub fn starts_a_turn(prompt: Prompt, memory: &mut Memory) -> bool {
    let is_queued = prompt.turn_is_running && is_known(prompt.turn, memory);
    let id = (fingerprint(prompt.turn), fingerprint(prompt.text) ^ prompt.position);
    let is_new = memory.prompt.replace(id) != Some(id);
    // A queued prompt comes under the running turn's id, and is sent only after replies still to
    // come. Any figure would be old by then, so the next tool result brings the line.
    if is_new && is_queued {
        memory.schedule.tell_again();
    }
    is_new && !is_queued
}

/// The awareness line. `fill` is `counted` with the prompt itself.
pub fn line(counted: &Fill, fill: &Fill, options: &Options, memory: &mut Memory) -> Option<String> {
    memory.schedule.observe(counted);
    let is_due = options.awareness
        && options.awareness_at != AwarenessAt::ToolResults
        && options.awareness_policy().is_active(fill);
    is_due.then(|| {
        memory.schedule.tell(fill);
        words::awareness(fill)
    })
}
