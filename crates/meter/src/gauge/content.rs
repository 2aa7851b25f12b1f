//! What a window holds: reported, recorded in the transcript, or estimated.

use ctxview_core::{Content, Tokenizer, Tokens};
use ctxview_transcript::tail::{Last, Tail};

use super::{History, Reported, Sighting};

/// The client's count of what a compaction left includes reminders that a first request has too,
/// so it is worth using only where whole messages were kept.
const MUCH_KEPT: Tokens = Tokens(20_000);

/// By the client's word, with the transcript to say what that means. `None` calls for an estimate.
pub fn reported(
    sighting: &Sighting,
    has_reported: bool,
    history: &History,
    tail: &Tail,
) -> Option<Content> {
    let is_resumed = sighting.replies == 0 && !has_reported;
    match (sighting.reported, tail.reply()) {
        (Reported::Usage { held, .. }, Some(reply))
            if held == reply.summed && held != reply.held =>
        {
            Some(Content::exact(reply.held, reply.output))
        }
        (Reported::Usage { held, output }, _) => Some(Content::exact(held, output)),
        _ if tail.unreported.is_some() => recorded(tail),
        (Reported::Nothing, Some(_)) if is_resumed => recorded(tail),
        (Reported::Unbilled, None) if !has_reported && history.first.is_none() => {
            Some(Content::Unreported)
        }
        _ => None,
    }
}

/// By the transcript, if this window has had a reply.
pub fn recorded(tail: &Tail) -> Option<Content> {
    match (tail.reply(), &tail.unreported) {
        (Some(reply), None) => Some(Content::exact(reply.held, reply.output)),
        // The last word on usage, with replies that had none since.
        (Some(reply), Some(_)) => Some(Content::estimate(reply.held)),
        (None, Some(_)) => Some(Content::Unreported),
        (None, None) => None,
    }
}

/// Before a window's first reply: it will open much as the last one did.
pub fn estimated(history: &History, tail: &Tail, tokenizer: Tokenizer) -> Content {
    let mut added = Tokens::ZERO;
    if let Last::Compaction(compaction) = &tail.last {
        added = tokenizer.estimate(&compaction.summary);
        match compaction.kept_start {
            Some(kept) => return Content::estimate(kept + added),
            None if compaction.follows_unreported => return Content::Unreported,
            None if compaction.left > MUCH_KEPT => added = added.max(compaction.left),
            None => {}
        }
    }
    history.usual_opening().map_or(Content::Awaited, |it| Content::estimate(it.overhead() + added))
}
