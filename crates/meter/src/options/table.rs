//! Every option. Flags, `--help`, `config` and the checks of the manifest and the manual come from here.

use ctxview_core::nudge::Ladder;
use ctxview_core::{Reading, Tokens, awareness, warning};

use super::Spec;
use super::kinds::{
    AwarenessAt, GlyphSet, NudgeOn, OptionValue, Percent, Placement, Savers, Segment, Span,
};

macro_rules! options {
    ($($key:literal $field:ident: $kind:ty = $default:literal, $title:literal, $help:literal;)*) => {
        #[derive(Debug, Clone, PartialEq)]
        pub struct Options { $(#[doc = $help] pub $field: $kind,)* }

        impl Default for Options {
            fn default() -> Self {
                Self { $($field: OptionValue::parse($default).expect("a test parses every default"),)* }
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
    "placement" placement: Placement = "auto", "Where the row goes",
        "auto puts the row above the prompt, unless ctxview is the status line";
    "span" span: Span = "model", "What the meter spans",
        "The model's whole window, or only the part that is used before auto-compact";
    "glyphs" glyphs: GlyphSet = "auto", "Meter glyphs",
        "The characters that the meter is drawn with";
    "segments" segments: Vec<Segment> = "", "Extras in the row",
        "In order, with commas: model, cost, turns-left, cache, limits, dir, branch";
    "awareness" awareness: bool = "off", "Tell Claude its context size",
        "One line with what is held and what is left before auto-compact";
    "awarenessFrom" awareness_from: Tokens = "0", "Tell from this many tokens",
        "Tell Claude once this much is held; 0 leaves this test out";
    "awarenessWithin" awareness_within: Tokens = "0", "Tell within this headroom",
        "Tell Claude once this little is left; 0 leaves this test out";
    "awarenessStep" awareness_step: Tokens = "20000", "Tell again after this growth",
        "The growth after which a tool result brings the line again; 0 is any";
    "awarenessAt" awareness_at: AwarenessAt = "prompts-and-tool-results", "When to tell Claude",
        "What the line comes with";
    "awarenessSubagents" awareness_subagents: bool = "off", "Tell subagents too",
        "Tell each subagent about its own window";
    "warnings" warnings: bool = "off", "Warn Claude near auto-compact",
        "Say that you prefer the current step finished, and then the state of the work saved";
    "warningAt" warning_at: Percent = "84", "Warn from this percentage",
        "The percentage of the threshold at which warnings start";
    "criticalAt" critical_at: Percent = "94", "Critical from this percentage",
        "The percentage of the threshold at which warnings turn critical";
    "warningEvery" warning_every: u64 = "5", "Calls between warnings",
        "The tool calls that pass in silence after a warning";
    "nudge" nudge: bool = "off", "Offer a handoff in heavy sessions",
        "Have Claude offer a fresh session, once at each rung of size";
    "nudgeFrom" nudge_from: Tokens = "300000", "First nudge at",
        "The size of the first rung, in tokens";
    "nudgeEvery" nudge_every: Tokens = "200000", "Further nudges every",
        "The tokens from one rung to the next; 0 leaves only the first";
    "nudgeOn" nudge_on: NudgeOn = "live", "What the nudge goes by",
        "What is held now, the session's highest figure, or what is held with the subagents' contexts";
    "carryOver" carry_over: bool = "off", "Carry your words over a compaction",
        "After each compaction, give Claude your own words again, with the plan, the to-do items and the files changed";
    "savers" savers: Savers = "off", "Keep the window small",
        "advise points Claude at cheaper calls; shorten also digests long command output";
    "repoMap" repo_map: bool = "off", "Repository map at session start",
        "Give Claude a short map of the repository's declarations";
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

    pub fn ladder(&self) -> Ladder {
        Ladder { from: self.nudge_from, every: self.nudge_every }
    }
}
