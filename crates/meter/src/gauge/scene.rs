//! What is seen of a session at one moment.

use ctxview_core::schedule::Id;
use ctxview_core::threshold::EngineLimit;
use ctxview_core::{Reading, Tokens};
use ctxview_transcript::tail::{Last, Tail, Turn};
use serde::{Deserialize, Serialize};

use super::memory::{Learned, ModelInUse, Stamp, StandIn};
use crate::client::{Settings, Variables, Version};
use crate::fingerprint;

#[derive(Debug, Clone, Copy)]
pub struct Scene<'a> {
    pub env: &'a Variables,
    pub settings: &'a Settings,
    /// Whether `env` is the session's own, as it is for a child of its client.
    pub is_inside: bool,
    pub word: Word<'a>,
    /// The transcript's end. It need not be read for a sighting that [`super::is_unchanged`].
    pub tail: &'a Tail,
    pub stamp: Option<Stamp>,
    /// For a record with no model yet: what its parent, or the session before `/clear`, found out.
    pub lesson: Option<&'a (ModelInUse, Learned)>,
    /// The mod's last reading, and whether that is later than the transcript's last change.
    pub of_mod: Option<(&'a ModReading, bool)>,
    pub earlier: Earlier,
}

/// What the transcript has before its tail, where that has to be known.
#[derive(Debug, Default, Clone, Copy)]
pub struct Earlier {
    /// What was held when the compaction that ends it came.
    pub compacted: Option<Tokens>,
    /// Whether the client has lately fallen back to the model that gave its last reply.
    pub fell_back: bool,
    /// That reply's, if it may be of another model than the session's.
    pub turn: Turn,
}

/// What a mod that works out its own readings leaves for the binary, so that the two agree.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModReading {
    /// The client's process.
    pub pid: Option<u32>,
    pub model: String,
    pub reading: Reading,
}

/// What the client says.
#[derive(Debug, Clone, Copy)]
pub enum Word<'a> {
    /// The status line and the mod are given figures.
    Sighting(&'a Sighting<'a>),
    /// Hooks and reports have none, and go by what those two left and what the transcript has.
    Hint(Hint<'a>),
}

/// What a hook's payload says of the request that it follows.
#[derive(Debug, Default, Clone, Copy)]
pub struct Hint<'a> {
    pub model: Option<&'a str>,
    pub window: Option<Tokens>,
    pub calls: &'a [&'a str],
}

/// What the client says of its last request.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reported {
    /// In a new or cleared session, after a rewind to the start, and in old clients after a resume.
    #[default]
    Nothing,
    /// After a compaction, and from some gateways throughout.
    Zeros,
    /// Zeros, though requests have been made and none had a price.
    Unbilled,
    Usage {
        held: Tokens,
        output: Tokens,
    },
}

#[derive(Debug, Default, Clone)]
pub struct Sighting<'a> {
    pub model: Option<&'a str>,
    pub window: Option<Tokens>,
    pub version: Option<Version>,
    pub reported: Reported,
    pub used_percentage: Option<u64>,
    /// The replies that this client process has had in this session.
    pub replies: u64,
    /// Anything that changes with each prompt.
    pub turn: Option<&'a str>,
    /// From the mod, where the engine can be believed.
    pub engine_limit: Option<EngineLimit>,
    /// From the mod: nobody has chosen that limit.
    pub is_default: bool,
    /// From the mod: the engine's estimate of a window that has had no reply.
    pub engine_estimate: Option<Tokens>,
    /// From the mod.
    pub stand_in: Option<&'a StandIn>,
}

/// Whether the newest reply made one of these calls.
pub fn made_any(tail: &Tail, calls: &[&str]) -> bool {
    tail.newest_reply()
        .is_some_and(|reply| reply.calls.iter().any(|call| calls.contains(&call.as_str())))
}

/// Names the last reply or compaction. It stays the same while further lines of a reply land.
pub fn last_id(tail: &Tail) -> Id {
    match (tail.newest_reply(), &tail.last) {
        (Some(reply), _) if !reply.id.is_empty() => fingerprint(&reply.id) ^ reply.held.0,
        (Some(reply), _) => fingerprint(tail.offset.to_le_bytes()) ^ reply.held.0,
        (None, Last::Nothing) => 0,
        (None, _) => fingerprint(tail.offset.to_le_bytes()),
    }
}

/// The same, but a switch of model changes it too.
pub(super) fn state_id(tail: &Tail) -> Id {
    last_id(tail) ^ tail.switched_to.as_ref().map_or(0, fingerprint)
}
