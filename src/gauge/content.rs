//! What a window holds: reported, recorded in the transcript, or estimated.

use ctxview_core::{Content, Tokens};
use ctxview_transcript::tail::{Last, Tail};

use super::{Gauge, Reported, Sighting};
use crate::host::models;

/// The client's count of what a compaction left includes reminders that a first request has too,
/// so it is worth using only where whole messages were kept.
const MUCH_KEPT: Tokens = Tokens(20_000);

impl Gauge<'_> {
    pub(super) fn reported_content(
        &mut self,
        sighting: &Sighting,
        engine_estimate: Option<Tokens>,
        tail: &Tail,
    ) -> Content {
        let is_resumed = sighting.replies == 0 && !self.memory.client.has_reported;
        match (sighting.reported, tail.reply()) {
            (Reported::Usage { held, .. }, Some(reply))
                if held == reply.summed && held != reply.held =>
            {
                Content::exact(reply.held, reply.output)
            }
            (Reported::Usage { held, output }, _) => {
                if sighting.replies == 1 && tail.last == Last::Nothing {
                    self.note_early_opening(held);
                }
                Content::exact(held, output)
            }
            _ if tail.unreported.is_some() => self.recorded_content(tail),
            (Reported::Nothing, Some(_)) if is_resumed => self.recorded_content(tail),
            (Reported::Unbilled, None)
                if !self.memory.client.has_reported && self.memory.history.first.is_none() =>
            {
                Content::Unreported
            }
            _ => engine_estimate.map_or_else(|| self.estimated_content(tail), Content::estimate),
        }
    }

    pub(super) fn recorded_content(&mut self, tail: &Tail) -> Content {
        match (tail.reply(), &tail.unreported) {
            (Some(reply), None) => Content::exact(reply.held, reply.output),
            // The last word on usage, with replies that had none since.
            (Some(reply), Some(_)) => Content::estimate(reply.held),
            (None, Some(_)) => Content::Unreported,
            (None, None) => self.estimated_content(tail),
        }
    }

    /// Before a window's first reply: it will open much as the last one did.
    fn estimated_content(&mut self, tail: &Tail) -> Content {
        let mut added = Tokens::ZERO;
        if let Last::Compaction(compaction) = &tail.last {
            added = models::tokenizer(&self.model().id).estimate(&compaction.summary);
            match compaction.kept_start {
                Some(kept) => return Content::estimate(kept + added),
                None if compaction.follows_unreported => return Content::Unreported,
                None if compaction.left > MUCH_KEPT => added = added.max(compaction.left),
                None => {}
            }
        }
        self.usual_opening()
            .map_or(Content::Awaited, |opening| Content::estimate(opening.overhead() + added))
    }
}
