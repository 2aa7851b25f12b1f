//! What is remembered of one session, or of one of its subagents.

use std::fs::Metadata;

use ctxview_core::nudge::Climb;
use ctxview_core::schedule::{Id, Schedule};
use ctxview_core::threshold::EngineLimit;
use ctxview_core::{Bounds, Content, Limit, Pace, Tokens};
use ctxview_transcript::tail::Opening;
use serde::{Deserialize, Serialize};

use super::sighting::Reported;
use crate::host::global::Global;
use crate::host::version::Version;

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub(super) client: Client,
    pub(super) history: History,
    pub(super) global: Option<(Stamp, Global)>,
    /// As last worked out inside the session, where its environment and flags show.
    pub(super) limit: Option<Limit>,
    pub(super) pace: Pace,
    pub schedule: Schedule,
    pub climb: Climb,
    /// The `statusLine` setting under which the status line last ran. It may be a script that calls ctxview.
    pub status_line: Option<Id>,
    /// The last prompt's turn, and the prompt itself, so that a second registration stays silent.
    pub prompt: Option<(Id, Id)>,
    /// The transcript has been waited for in vain, as in a session that is not saved.
    pub is_unrecorded: bool,
}

/// What holds only while the same client process runs the session.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Client {
    pub pid: Option<u32>,
    pub version: Option<Version>,
    pub model: Option<ModelInUse>,
    /// Whether it has reported a figure, after which reporting none means a rewind to the start.
    pub has_reported: bool,
    pub seen: Option<Seen>,
    pub learned: Learned,
    /// Whether it has taken the session over from another, and what it then found last in the transcript.
    pub is_successor: bool,
    pub resumed_at: Option<Id>,
    /// The last reply and its figure when the model was changed.
    pub switched_at: Option<(Id, Tokens)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelInUse {
    pub id: String,
    pub window: Tokens,
}

/// What the status line or the mod last saw.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Seen {
    pub reported: Reported,
    pub content: Content,
    /// The transcript at the time: its file, and its last record of note.
    pub stamp: Option<Stamp>,
    pub after: Id,
    pub engine_estimate: Option<Tokens>,
}

/// What the client has given away about one model.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Learned {
    /// What the rules said meanwhile. If they come to say otherwise, the next two are out of date.
    pub expected: Option<Limit>,
    pub bounds: Option<Bounds>,
    pub engine: Option<EngineLimit>,
    /// The most that it has answered with, if that is more than its window.
    pub overflow: Option<Tokens>,
}

/// What the transcript has shown, so that no part of it is read twice.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    pub first: Option<Opening>,
    /// The first request of the project's session before this one, once it has been looked for.
    pub inherited: Option<Inherited>,
    pub peak: Tokens,
    pub surveyed: u64,
    /// Where the current window starts, if not at the top, and its first request.
    pub window: Option<(u64, Option<Opening>)>,
    /// How far the nudge has looked for compactions.
    pub rearmed: u64,
    pub subagents: Tokens,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Inherited {
    pub opening: Option<Opening>,
}

/// A file's size and time of change, in nanoseconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(pub u64, u64);

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        let changed =
            file.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        Self(file.len(), changed.map_or(0, |since| since.as_nanos() as u64))
    }
}
