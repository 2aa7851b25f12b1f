//! The words of the lines for Claude.
//!
//! They state facts and what the user has asked for. Claude takes a command from a hook for prompt
//! injection, or drops its work to obey it.

use ctxview_core::cost::Dollars;
use ctxview_core::nudge::{Ladder, Rung};
use ctxview_core::schedule::Line;
use ctxview_core::warning::Severity;
use ctxview_core::{Figure, Fill, Mode};

use crate::options::NudgeOn;
use crate::row;

/// `program` is how Claude calls the binary, if there is one.
pub fn of(line: Line, fill: &Fill, program: Option<&str>) -> String {
    match line {
        Line::Awareness => awareness(fill),
        Line::Warning(Severity::Warning) => format!(
            "ctxview: warning: {}. At this point the user prefers the current step finished, short output and no new subagents.",
            figures(fill)
        ),
        Line::Warning(Severity::Critical) => format!(
            "ctxview: critical: {}. At this point the user would like the state of the work saved, and to be told that the context is nearly full.{}",
            figures(fill),
            program.map(how_to_save).unwrap_or_default()
        ),
    }
}

fn how_to_save(program: &str) -> String {
    format!(
        " `{program} handoff --save` saves it: it takes, on standard input, up to 300 words on where the work stands and what comes next, and they come back after a compaction or /clear."
    )
}

pub fn awareness(fill: &Fill) -> String {
    if fill.compacts_next() {
        // The client delivers a hook's line after the compaction that precedes its request.
        return format!(
            "ctxview: your context reached {}; auto-compact next, before you read this",
            size(fill)
        );
    }
    format!("ctxview: {}", figures(fill))
}

fn size(fill: &Fill) -> String {
    format!("{}/{} tokens ({})", fill.held, fill.limit.window, fill.percent_text())
}

fn figures(fill: &Fill) -> String {
    let headroom = match fill.limit.mode {
        Mode::Off => format!("auto-compact off, {} before the limit", fill.headroom()),
        Mode::Auto | Mode::Reactive => row::headroom(fill),
    };
    format!("your context holds {}; {headroom}", size(fill))
}

#[derive(Debug)]
pub struct Nudge {
    pub on: NudgeOn,
    pub size: Figure,
    pub rung: Rung,
    pub ladder: Ladder,
    pub held: Figure,
    /// Of reading `held` from the cache, if the model has a price.
    pub reread: Option<Dollars>,
}

impl Nudge {
    /// `steps` says how a handoff is made.
    pub fn for_claude(&self, steps: &str) -> String {
        let price = self
            .reread
            .map(|cost| format!(", about {cost} at API list prices"))
            .unwrap_or_default();
        let next = self
            .ladder
            .above(self.rung)
            .map(|size| format!(" before {size} tokens"))
            .unwrap_or_default();
        format!(
            "ctxview: {}. Each further request rereads {} tokens{price}. \
             The user would like to be offered a handoff to a fresh session, in a sentence, once their prompt is dealt with. \
             If they would rather go on, it does not come up again{next}. If they accept: {steps}",
            self.standing(),
            self.held,
        )
    }

    pub fn for_user(&self) -> String {
        let price = self.reread.map(|cost| format!(", about {cost} a request")).unwrap_or_default();
        format!("ctxview: {}{price}. Claude will offer a handoff.", self.standing())
    }

    fn standing(&self) -> String {
        let subject = match self.on {
            NudgeOn::Live => "this session holds",
            NudgeOn::Peak => "this session has reached",
            NudgeOn::Total => "this session and its subagents hold",
        };
        format!("{subject} {} tokens: {} (rung {})", self.size, self.rung, self.rung.number())
    }
}
