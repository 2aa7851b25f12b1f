//! Lines of a file that are in the window more than once.

use std::collections::BTreeMap;

use ctxview_core::Tokens;
use ctxview_transcript::conversation::Item;
use rustc_hash::FxHashSet;

use super::super::label::quote;
use super::{Evidence, Finding, Kind};
use crate::context::keep::Mark;

/// Looking again at the lines round an edit is ordinary work, and comes to less.
const LEAST: Tokens = Tokens(3_000);

#[derive(Debug, Default)]
struct File {
    reads: usize,
    numbers: FxHashSet<u32>,
    texts: FxHashSet<u32>,
    repeated: Tokens,
    /// The most that one read repeated, and its turn.
    worst: (Tokens, usize),
}

pub fn findings(evidence: &Evidence<'_>) -> Vec<Finding> {
    let mut files = BTreeMap::<&str, File>::new();
    // A result that the client has cleared is no copy.
    for placed in evidence.placed.iter().filter(|placed| !placed.tokens.is_zero()) {
        if let Item::Result(outcome) = placed.item
            && let Some(read) = evidence.basis.reads.get(&outcome.call_id)
            && let Some(call) = evidence.labels.call(placed.item)
            && !outcome.is_error
            && outcome.text.media == 0
        {
            let file = files.entry(evidence.labels.subject(call)).or_default();
            file.add(&read.lines, placed.tokens, placed.turn);
        }
    }
    let finding = |(path, File { reads, repeated, worst, .. })| Finding {
        kind: Kind::RepeatedRead,
        subject: quote(path),
        tokens: repeated,
        turn: Some(worst.1),
        message: format!(
            "{} was read {reads} times, and ~{repeated} of that repeats an earlier read.",
            quote(path)
        ),
        advice: "Each copy stays in the window. Ask Claude to read again only what has changed.",
    };
    files.into_iter().filter(|(_, file)| file.repeated >= LEAST).map(finding).collect()
}

impl File {
    /// A line is repeated if both its number and its text have been read. Edits move lines, so the
    /// two need not have come together.
    fn add(&mut self, lines: &[Mark], tokens: Tokens, turn: usize) {
        let is_known =
            |it: &&Mark| self.numbers.contains(&it.number) && self.texts.contains(&it.hash);
        let bytes = |it: &Mark| u64::from(it.bytes);
        let known = lines.iter().filter(is_known).map(bytes).sum();
        let repeated = tokens.scaled(known, lines.iter().map(bytes).sum::<u64>().max(1));
        (self.reads, self.repeated) = (self.reads + 1, self.repeated + repeated);
        self.worst = self.worst.max((repeated, turn));
        self.numbers.extend(lines.iter().map(|it| it.number));
        self.texts.extend(lines.iter().map(|it| it.hash));
    }
}
