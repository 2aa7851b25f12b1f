//! Every option. Flags, `--help`, `config` and the checks of the manifest and the manual come from here.

use ctxview_core::nudge::Ladder;
use ctxview_core::{Limit, Reading, Tokens, awareness, warning};

use super::Spec;
use super::kinds::{
    AwarenessAt, GlyphSet, NudgeOn, OptionValue, Percent, Placement, Savers, Segment, Span,
};

macro_rules! options {
    ($($key:literal $field:ident: $kind:ty = $default:literal, $title:literal, $help:literal;)*) => {
        #[derive(Debug, Clone, PartialEq)]
        pub struct Options { $(#[doc = $help] pub $field: $kind,)*
            /// Whether `nudge_from` is the user's own.
            pub is_nudge_from_set: bool,
        }

        impl Default for Options {
            fn default() -> Self {
                Self { $($field: OptionValue::parse($default).expect("a test parses every default"),)* is_nudge_from_set: false }
            }
        }

        pub static TABLE: &[Spec] = &[$(Spec {
            key: $key,
            kind: <$kind>::KIND,
            default: $default,
            title: $title,
            help: $help,
            set: |options, typed| {
                options.$field = OptionValue::parse(typed)?;
                Ok(options.$field.stored())
            },
        },)*];
    };
}

options! {
    "placement" placement: Placement = "auto", "Where the meter's row goes",
        "above-prompt, statusline, or auto: above the prompt, unless ctxview is your status line";
    "span" span: Span = "model", "What the meter spans",
        "model: the whole context window, with the part past auto-compact drawn dim. compaction: only the part that is used";
    "glyphs" glyphs: GlyphSet = "auto", "The meter's characters",
        "bars, blocks or ascii. auto takes the ones that your terminal draws well";
    "segments" segments: Vec<Segment> = "", "Extras in the row",
        "In order, with commas: model, cost, turns-left, cache, limits, dir, branch";
    "awareness" awareness: bool = "off", "Tell Claude its context size",
        "Gives Claude one line with the tokens that it holds and those left before auto-compact";
    "awarenessFrom" awareness_from: Tokens = "0", "Tell Claude only from this size",
        "Claude is told its context size once it holds this many tokens. 0 is from the start";
    "awarenessWithin" awareness_within: Tokens = "0", "Tell Claude only near auto-compact",
        "Claude is told its context size once only this many tokens are left before auto-compact. 0 sets no such limit";
    "awarenessStep" awareness_step: Tokens = "20000", "Tell Claude again after growth of",
        "Within a turn, Claude is told its context size again after it has grown by this many tokens. 0 is any growth";
    "awarenessAt" awareness_at: AwarenessAt = "prompts-and-tool-results", "When to tell Claude its size",
        "Whether Claude is told its context size with your prompts, with tool results, or with both";
    "awarenessSubagents" awareness_subagents: bool = "off", "Tell subagents their context size",
        "Gives each subagent the same line about its own context window";
    "warnings" warnings: bool = "off", "Warn Claude near auto-compact",
        "Tells Claude that you prefer the current step finished, and later that you would like the state of the work saved";
    "warningAt" warning_at: Percent = "84", "Warn Claude from this percentage",
        "Warnings start when the context is this many percent of the way to auto-compact";
    "criticalAt" critical_at: Percent = "94", "Urgent warnings from this percentage",
        "Warnings ask for the work to be saved when the context is this many percent of the way to auto-compact";
    "warningEvery" warning_every: u64 = "5", "Tool calls between warnings",
        "After a warning of auto-compact, this many tool calls pass before the next";
    "nudge" nudge: bool = "off", "Suggest a fresh session when costly",
        "Tells you when a session has grown costly, and has Claude offer a handoff note to go on from in a fresh one";
    "nudgeFrom" nudge_from: Tokens = "300000", "Suggest a fresh session from",
        "The context size, in tokens, at which a fresh session is first suggested. The default moves down where auto-compact comes sooner";
    "nudgeEvery" nudge_every: Tokens = "200000", "Suggest it again after growth of",
        "A fresh session is suggested again each time the context has grown by this many tokens. 0 is never";
    "nudgeOn" nudge_on: NudgeOn = "live", "Which size suggests a fresh session",
        "live: what the context holds now. peak: the most that it has held. total: what it and its subagents hold";
    "carryOver" carry_over: bool = "off", "Carry your words over a compaction",
        "After each compaction, gives Claude your own words again, with the plan, the to-do items and the files changed";
    "savers" savers: Savers = "off", "Keep the context small",
        "advise: points Claude at cheaper ways to read and search. shorten: also cuts long test and build logs to their errors";
    "repoMap" repo_map: bool = "off", "Repository map at session start",
        "Gives Claude a short list of the declarations that the repository's code is built around";
}

impl Options {
    pub fn awareness_policy(&self) -> awareness::Policy {
        awareness::Policy {
            from: self.awareness_from,
            within: self.awareness_within,
            step: self.awareness_step,
        }
    }

    pub fn warning_policy(&self) -> warning::Policy {
        warning::Policy {
            warning_at: self.warning_at.0,
            critical_at: self.critical_at.0,
            every: self.warning_every,
        }
    }

    /// A reading against what the user has chosen that the meter spans.
    pub fn spanned(&self, reading: Reading) -> Reading {
        match self.span {
            Span::Model => reading,
            Span::Compaction => reading.over_compaction_window(),
        }
    }

    /// A default first rung that auto-compact would always come before is moved ahead of it.
    pub fn ladder_under(&self, limit: &Limit) -> Ladder {
        let threshold = limit.threshold.tokens();
        let is_too_late = !self.is_nudge_from_set && self.nudge_from >= threshold;
        Ladder {
            from: if is_too_late { threshold.scaled(3, 4) } else { self.nudge_from },
            ..self.ladder()
        }
    }

    pub fn ladder(&self) -> Ladder {
        Ladder { from: self.nudge_from, every: self.nudge_every }
    }
}
