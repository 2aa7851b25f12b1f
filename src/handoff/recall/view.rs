//! An answer of `recall`, small enough to be worth its place in the window.

use std::ops::Range;

use anyhow::ensure;
use ctxview_core::counted;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::passage::{Kind, Passage};
use super::query::Query;
use super::search::Match;
use crate::handoff::page::{Cleaner, code, length};
use crate::host::ids;
use crate::term::format::harmless_json;

const ROOM: usize = 4_000;
const MOST_SHOWN: usize = 6;
/// The most of the text around a match, and what a label and the closing lines may take.
const WIDEST: usize = 1_500;
const LABEL: usize = 130;
const CLOSING: usize = 400;

#[derive(Debug, Serialize)]
struct Shown {
    turn: usize,
    kind: Kind,
    time: Option<String>,
    text: String,
    session: String,
    #[serde(skip)]
    label: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Answer {
    matches: Vec<Shown>,
    /// How many texts match as well as those shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    total: Option<usize>,
    /// Whether more match than were counted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) has_more: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pages: Option<usize>,
    #[serde(skip)]
    remarks: Vec<String>,
}

impl Answer {
    /// `lost` are the earlier sessions that could not be searched.
    pub(super) fn of_matches(
        query: &Query,
        matches: Vec<Match>,
        total: usize,
        lost: Vec<String>,
        cleaner: &Cleaner,
    ) -> Self {
        let mut seen = FxHashSet::default();
        let masked = matches.iter().filter_map(|it| {
            let text = cleaner.text(&it.passage.text);
            // What matched may have been a secret.
            let at = query.find(&text)?.at;
            // A file that was read five times is worth showing once.
            let gist = text[around(&text, &at, 160)].replace(|c: char| !c.is_alphabetic(), "");
            seen.insert(gist).then_some((it, text, at))
        });
        let best = Vec::from_iter(masked.take(MOST_SHOWN));
        let width = ((ROOM - CLOSING) / best.len().max(1) - LABEL).min(WIDEST);
        let shown = |(it, text, at): &(&Match, String, Range<usize>)| {
            let part = around(text, at, width);
            let [before, after] =
                [part.start > 0, part.end < text.len()].map(|cut| if cut { "…" } else { "" });
            let text = format!("{before}{}{after}", text[part].trim_matches('\n'));
            Shown::of(&it.passage, text, &it.session, it.back > 0, cleaner)
        };
        let mut remarks = Vec::new();
        match best.first().map(|(best, ..)| best.found.grade) {
            None => remarks.push("Nothing matches. Try fewer words, or a part of one.".to_owned()),
            Some(grade) if (grade.terms as usize) < query.term_count() => {
                remarks.push(format!("Nothing has all of the words. These have {}.", grade.terms));
            }
            Some(_) => {}
        }
        if let Some(id) = lost.first() {
            let id = cleaner.line(id, 36);
            remarks
                .push(format!("Session {id} handed off to this one, and its transcript is gone."));
        }
        let total = Some(if best.is_empty() { 0 } else { total });
        Self { matches: best.iter().map(shown).collect(), total, remarks, ..Self::default() }
    }

    pub(super) fn of_turn(
        passages: impl Iterator<Item = Passage>,
        session: &str,
        page: usize,
        cleaner: &Cleaner,
    ) -> anyhow::Result<Self> {
        let (mut matches, mut pages, mut room) = (Vec::new(), 1, ROOM - CLOSING);
        for passage in passages {
            let text = cleaner.text(&passage.text);
            let mut rest = text.as_str();
            while !rest.is_empty() {
                if room < 3 * LABEL {
                    (pages, room) = (pages + 1, ROOM - CLOSING);
                }
                let part;
                (part, rest) = rest.split_at(first_lines(rest, room - LABEL));
                room = if rest.is_empty() { room - LABEL - length(part) } else { 0 };
                if pages == page {
                    matches.push(Shown::of(&passage, part.to_owned(), session, false, cleaner));
                }
            }
        }
        ensure!(
            (1..=pages).contains(&page),
            "there is no page {page}; this turn has {}",
            counted(pages, "page")
        );
        let remark = match pages - page {
            _ if matches.is_empty() => Some("This turn has no text.".to_owned()),
            0 => (page > 1).then(|| format!("Page {page} of {pages}.")),
            _ => Some(format!("Page {page} of {pages}. `--page {}` gives the next.", page + 1)),
        };
        Ok(Self {
            matches,
            page: Some(page),
            pages: Some(pages),
            remarks: Vec::from_iter(remark),
            total: None,
            has_more: false,
        })
    }

    pub fn text(&self) -> String {
        let shown = self.matches.iter().map(|it| format!("[{}]\n{}", it.label, it.text.trim_end()));
        let more = self.total.filter(|total| *total > 0).map(|total| {
            let (shown, over) = (self.matches.len(), if self.has_more { "at least " } else { "" });
            format!("Showing {shown} of {over}{total}. `--turn N` gives one turn whole.")
        });
        let remarks = Vec::from_iter(self.remarks.iter().cloned().chain(more)).join("\n");
        Vec::from_iter(shown.chain((!remarks.is_empty()).then_some(remarks))).join("\n\n") + "\n"
    }

    pub fn json(mut self) -> serde_json::Result<String> {
        loop {
            let json = harmless_json(&serde_json::to_string(&self)?) + "\n";
            // Escapes and keys take room too. A page keeps all of its text.
            if length(&json) <= ROOM || self.page.is_some() || self.matches.len() < 2 {
                return Ok(json);
            }
            self.matches.pop();
        }
    }
}

impl Shown {
    fn of(
        passage: &Passage,
        text: String,
        session: &str,
        is_earlier: bool,
        cleaner: &Cleaner,
    ) -> Self {
        let Passage { turn, kind, time, .. } = *passage;
        let call =
            passage.call.as_ref().map(|call| format!(" of {}", code(&cleaner.line(call, 64))));
        let what = match kind {
            Kind::Prompt => "the user",
            Kind::Reply => "Claude",
            Kind::Thinking => "Claude's thinking",
            Kind::Call => "Claude's call",
            Kind::Result => "result",
            Kind::Notification => "another agent or a task",
            Kind::Subagent => "inside a subagent",
            Kind::Summary => "a compaction's summary",
            Kind::Client => "added by Claude Code",
        };
        let call = call.filter(|_| kind == Kind::Result).unwrap_or_default();
        let id = cleaner.line(&ids::short(session), 8);
        let place = if is_earlier { format!("--session {id}, ") } else { String::new() };
        let label = format!("{place}turn {turn}, {what}{call}");
        Self {
            turn,
            kind,
            time: time.map(|time| time.to_string()),
            text,
            session: session.to_owned(),
            label,
        }
    }
}

/// About `width` characters with `at` in them, in whole lines where that costs little.
fn around(text: &str, at: &Range<usize>, width: usize) -> Range<usize> {
    let lead = width.saturating_sub(length(&text[at.clone()])) / 3;
    let mut used = 0;
    let fits = |(_, c): &(usize, char)| {
        used += c.len_utf16();
        used <= lead
    };
    let from = text[..at.start]
        .char_indices()
        .rev()
        .take_while(fits)
        .last()
        .map_or(at.start, |(at, _)| at);
    let line = text[from..at.start].find('\n').filter(|_| from > 0);
    let start = line.map_or(from, |line| from + line + 1);
    let whole_lines = start + first_lines(&text[start..], width);
    start..if whole_lines >= at.end {
        whole_lines
    } else {
        start + first_units(&text[start..], width)
    }
}

/// Where the first `most` characters end, or the last whole line in them if it is near.
fn first_lines(text: &str, most: usize) -> usize {
    let end = first_units(text, most);
    let line = text[..end].rfind('\n').filter(|line| end < text.len() && *line > end / 2);
    line.map_or(end, |line| line + 1)
}

fn first_units(text: &str, most: usize) -> usize {
    let mut used = 0;
    let is_over = |(_, c): &(usize, char)| {
        used += c.len_utf16();
        used > most
    };
    text.char_indices().find(is_over).map_or(text.len(), |(at, _)| at)
}
