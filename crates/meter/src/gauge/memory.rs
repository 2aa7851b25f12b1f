//! What is remembered of one session, or of one of its subagents.

use ctxview_core::nudge::Climb;
use ctxview_core::schedule::{Id, Schedule};
use ctxview_core::threshold::EngineLimit;
use ctxview_core::{Bounds, Content, Limit, Pace, Tokens};
use ctxview_transcript::tail::{Opening, Tail, Turn};
use serde::{Deserialize, Serialize};

use super::scene::{Reported, state_id};
use crate::client::{Global, Version};

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub client: Client,
    pub history: History,
    /// `~/.claude.json` may be large, so it is read only when it has changed.
    pub global: Option<(Stamp, Global)>,
    /// As last worked out inside the session, where its environment and flags show.
    pub limit: Option<Limit>,
    pub pace: Pace,
    pub schedule: Schedule,
    /// The rungs that Claude has been told of, and those that the user has.
    pub climb: Climb,
    pub announced: Climb,
    /// The `statusLine` setting under which the status line last ran. It may be a script that calls ctxview.
    pub status_line: Option<Id>,
    /// The last prompt's turn, and the prompt itself, so that a second registration stays silent.
    pub prompt: Option<(Id, Id)>,
    /// The transcript has been waited for in vain, as in a session that is not saved.
    pub is_unrecorded: bool,
}

impl Memory {
    /// Under a client process. If that is another than before, all that held of the last one goes.
    pub fn entered(mut self, pid: Option<u32>, version: Option<Version>) -> Self {
        if pid.is_some() && self.client.pid.is_some_and(|before| Some(before) != pid) {
            self.client = Client { is_successor: true, ..Client::default() };
        }
        self.client.pid = pid.or(self.client.pid);
        self.client.version = self.client.version.or(version);
        self
    }

    /// Whether the client has shown a threshold that the rules did not foresee. Its cause, such as a
    /// flag, then holds for a subagent on another model too.
    pub fn is_overruled(&self) -> bool {
        let figures = |it: Limit| (it.mode, it.threshold.tokens());
        let both = self.limit.zip(self.client.learned.expected);
        both.is_some_and(|(in_force, expected)| figures(in_force) != figures(expected))
    }

    pub fn global(&self) -> Global {
        self.global.as_ref().map(|(_, global)| global.clone()).unwrap_or_default()
    }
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
    pub stand_in: Option<StandIn>,
    /// Once its command line has been looked at.
    pub flags: Option<Flags>,
    /// Whether an earlier record of it could not be read.
    pub is_lost: bool,
}

/// Another model than the session's, which gave the last reply: a fallback, or a skill's own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StandIn {
    pub model: String,
    /// Whether its turn has ended. The next begins on the session's model, if that answers again.
    pub is_over: bool,
    /// Whether a skill has asked for it, so that it is sure to go with its turn.
    #[serde(default)]
    pub is_of_skill: bool,
}

impl StandIn {
    pub(super) fn in_turn(self, turn: Turn) -> Self {
        if turn.is_over {
            Self { is_over: true, is_of_skill: turn.is_of_skill, ..self }
        } else {
            self
        }
    }
}

/// What the client's command line says, on a system that shows it.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Flags {
    pub model: Option<String>,
    /// Whether it may set the threshold, or leave out a settings file.
    pub moves_threshold: bool,
}

impl Client {
    /// Whether the model has been changed since the reply that held this much.
    pub(super) fn has_switched_since(&self, held: Tokens) -> bool {
        self.switched_at.is_some_and(|(_, then)| then == held)
    }

    /// What was seen after the transcript's last record of note.
    pub(super) fn seen_since(&self, tail: &Tail) -> Option<&Seen> {
        self.seen.as_ref().filter(|seen| seen.after == state_id(tail))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelInUse {
    pub id: String,
    pub window: Tokens,
    /// Whether the window is the table's, for want of the client's word.
    #[serde(default)]
    pub is_assumed: bool,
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
    /// The turn in which it first seemed to answer.
    pub first_turn: Option<Id>,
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

impl History {
    /// The first request of this session, or else of the project's last one.
    pub fn usual_opening(&self) -> Option<&Opening> {
        self.first.as_ref().or_else(|| self.inherited.as_ref()?.opening.as_ref())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Inherited {
    pub opening: Option<Opening>,
}

/// A file's size and time of change, in nanoseconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(pub u64, pub u64);
