//! What lies further back than a transcript's tail: first requests, the peak, compactions, subagents.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ctxview_core::threshold::Rules;
use ctxview_core::{Content, Tokens};
use ctxview_transcript::tail::{Last, Opening, Stretch, Tail, Thread};

use super::Gauge;
use super::memory::Inherited;
use super::transcript::Transcript;
use crate::host::paths;
use crate::state::{self, Durability, Locked, StateDir};

/// How many of a project's earlier sessions are tried for one that had a reply.
const SESSIONS_TRIED: usize = 5;

impl Gauge<'_> {
    /// Reads the session's first request, once there is one.
    pub(super) fn learn_history(&mut self, tail: &Tail) {
        let is_known =
            self.memory.history.first.as_ref().is_some_and(|first| first.model.is_some());
        if is_known || tail.last == Last::Nothing {
            return;
        }
        if let Some(first) = self.transcript.and_then(|transcript| opening_of(transcript, 0)) {
            self.keep_first(Opening {
                model: first.model.clone().or(Some(self.model().id)),
                ..first
            });
        }
    }

    /// The first reply as the client reported it, until the transcript has it.
    pub(super) fn note_early_opening(&mut self, held: Tokens) {
        if self.memory.history.first.is_none() {
            self.keep_first(Opening { model: None, held, typed: 0 });
        }
    }

    fn keep_first(&mut self, first: Opening) {
        if self.remembers() && self.session.agent.is_none() {
            // Without it, the next session looks through the project's transcripts.
            let _ = serde_json::to_vec(&first)
                .map(|json| state::write_file(&self.project_file(), &json, Durability::Lazy));
        }
        self.memory.history.first = Some(first);
    }

    /// The first request of this session, or else of the project's last one.
    pub(super) fn usual_opening(&mut self) -> Option<Opening> {
        let history = &self.memory.history;
        // A report on a transcript with no reply has no figure, and a subagent opens like no other session.
        if history.first.is_some() || !self.is_inside || self.session.agent.is_some() {
            return history.first.clone();
        }
        if history.inherited.is_none() {
            let noted = || serde_json::from_slice(&std::fs::read(self.project_file()).ok()?).ok();
            let recorded = || {
                let sessions = paths::newest_transcripts(self.session.transcript?.parent()?);
                sessions
                    .iter()
                    .take(SESSIONS_TRIED)
                    .find_map(|path| opening_of(Transcript::at(path, Thread::Main)?, 0))
            };
            self.memory.history.inherited = Some(Inherited { opening: noted().or_else(recorded) });
        }
        self.memory.history.inherited.as_ref()?.opening.clone()
    }

    fn project_file(&self) -> PathBuf {
        let name = state::file_name(&self.settings.project.to_string_lossy());
        StateDir::of(self.env).cache().join(format!("opening-{name}.json"))
    }

    /// The current window's first request, if it could be large enough to raise the threshold.
    ///
    /// A window opens with little more than the session did, so a session that began small is never surveyed.
    pub(super) fn opening_for(&mut self, rules: &Rules, content: Content) -> Option<Tokens> {
        let first = self
            .memory
            .history
            .first
            .clone()
            .filter(|first| rules.grown_by(first.held).is_some())?;
        let Content::Known { held, .. } = content else { return None };
        self.survey();
        let opening = match &mut self.memory.history.window {
            None => Some(first),
            Some((start, opening)) => {
                *opening = opening.take().or_else(|| opening_of(self.transcript?, *start));
                opening.clone()
            }
        };
        // An estimate is of a window that has not had its first request.
        opening.filter(|_| !held.is_estimate()).map(|opening| opening.overhead())
    }

    /// Reads what the transcript has gained since the last survey, for its peak and its last window.
    fn survey(&mut self) {
        let (stretch, read_to) = self.stretch_from(self.memory.history.surveyed);
        let history = &mut self.memory.history;
        history.surveyed = read_to;
        history.peak = history.peak.max(stretch.peak);
        if let Some(start) = stretch.compacted_at {
            history.window = Some((start, None));
        }
    }

    /// The highest figure of the whole session.
    pub fn peak(&mut self) -> Tokens {
        self.survey();
        self.memory.history.peak
    }

    /// Re-arms the nudge's rungs above any size that a compaction has left since the last call.
    pub fn rearm_rungs(&mut self) {
        if !self.memory.climb.has_begun() {
            self.memory.history.rearmed = self.transcript.map_or(0, |transcript| transcript.len());
            return;
        }
        let (stretch, read_to) = self.stretch_from(self.memory.history.rearmed);
        self.memory.history.rearmed = read_to;
        if stretch.compacted_at.is_some() {
            let usual = self.memory.history.first.as_ref().map_or(Tokens::ZERO, Opening::overhead);
            self.memory.climb.compacted_to(stretch.least_after_compaction.unwrap_or(usual));
        }
    }

    /// With the place at which the next stretch starts.
    fn stretch_from(&self, start: u64) -> (Stretch, u64) {
        let read = |transcript: Transcript| {
            transcript
                .stretch_from(start)
                .inspect_err(|error| self.note_unreadable(transcript, error))
                .ok()
        };
        self.transcript.and_then(read).unwrap_or((Stretch::default(), start))
    }

    /// What the windows of all the session's subagents hold.
    pub fn subagents(&mut self) -> Tokens {
        let Some((id, transcript)) = self.session.id.zip(self.session.transcript) else {
            return Tokens::ZERO;
        };
        let mut files = paths::children(&paths::subagents_of(transcript))
            .filter(|path| path.extension().is_some_and(|ending| ending == "jsonl"))
            .peekable();
        if files.peek().is_none() {
            return Tokens::ZERO;
        }
        // By name: the file's length, and what it held at that length.
        let mut known = Locked::<BTreeMap<String, (u64, Tokens)>>::open(
            &StateDir::of(self.env).session(id).join("subagents.json"),
        )
        .ok();
        let mut held = |path: PathBuf| {
            let (transcript, name) =
                (Transcript::at(&path, Thread::Subagent)?, path.file_name()?.to_str()?);
            let cached = known
                .as_ref()
                .and_then(|known| known.get(name))
                .filter(|(length, _)| *length == transcript.len());
            let held = cached
                .map(|(_, held)| *held)
                .or_else(|| Some(transcript.tail().ok()?.reply()?.held))?;
            known.as_mut().map(|known| known.insert(name.to_owned(), (transcript.len(), held)));
            Some(held)
        };
        self.memory.history.subagents = files.filter_map(&mut held).sum();
        let _ = known.as_mut().map(Locked::save);
        self.memory.history.subagents
    }
}

fn opening_of(transcript: Transcript, start: u64) -> Option<Opening> {
    Opening::read(transcript.open().ok()?, start, transcript.thread).ok()?
}
