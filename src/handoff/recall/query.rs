//! What is looked for, and how well a text has it.

use std::ops::Range;

use anyhow::ensure;
use regex::{Regex, RegexBuilder};

const MOST_TERMS: usize = 16;
/// Terms within this many bytes of each other are taken to be about one thing.
const NEAR: usize = 300;
/// A term's later places in one text are not weighed.
const MOST_PLACES: usize = 100;

#[derive(Debug)]
pub struct Query {
    /// Each a word, or a phrase that was in quotation marks.
    terms: Vec<Regex>,
    /// All of them in the order given, if there are several.
    phrase: Option<Regex>,
    /// Whether they came as one argument, as the shell leaves a quoted phrase.
    pub is_one_argument: bool,
}

/// How well a text matches. The greater is the better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Grade {
    pub has_phrase: bool,
    pub terms: u32,
    terms_together: u32,
    /// Of those, the ones that are no part of a longer word.
    whole_words: u32,
}

#[derive(Debug, Clone)]
pub struct Found {
    pub grade: Grade,
    /// A bit for each term that the text has.
    pub terms: u32,
    /// The best place.
    pub at: Range<usize>,
}

impl Query {
    pub fn of(arguments: &[String]) -> anyhow::Result<Self> {
        let line = arguments.join(" ");
        let has_marks = line.matches('"').count().is_multiple_of(2);
        let mut terms = Vec::new();
        for (at, part) in line.split(|c| c == '"' && has_marks).enumerate() {
            match at % 2 {
                0 => terms.extend(part.split_whitespace()),
                _ => terms.extend(Some(part.trim()).filter(|phrase| !phrase.is_empty())),
            }
        }
        ensure!(
            !terms.is_empty(),
            "there is nothing to look for; give words, a quoted phrase or --turn N"
        );
        let phrase = (terms.len() > 1).then(|| pattern(&terms.join(" "))).transpose()?;
        let terms = terms.into_iter().take(MOST_TERMS).map(pattern).collect::<Result<_, _>>()?;
        Ok(Self { terms, phrase, is_one_argument: arguments.len() == 1 })
    }

    pub fn term_count(&self) -> usize {
        self.terms.len()
    }

    /// A bit for each term that the text has.
    pub fn terms_in(&self, text: &str) -> u32 {
        let present = self.terms.iter().enumerate().filter(|(_, term)| term.is_match(text));
        present.map(|(at, _)| 1 << at).sum()
    }

    pub fn has_phrase(&self, text: &str) -> bool {
        self.phrase.as_ref().is_some_and(|phrase| phrase.is_match(text))
    }

    pub fn find(&self, text: &str) -> Option<Found> {
        let mut places = Vec::new();
        for (at, term) in self.terms.iter().enumerate() {
            let found = term.find_iter(text).take(MOST_PLACES).map(|it| it.range());
            places.extend(found.map(|place| Place::new(text, place, 1 << at)));
        }
        places.sort_by_key(|place| place.at.start);
        let terms = places.iter().fold(0, |all, place| all | place.term);
        let whole_terms = places.iter().fold(0, |all, place| all | place.whole);
        let stretch = |from: usize| {
            let first = &places[from];
            let (mut at, mut together, mut whole) = (first.at.clone(), 0u32, 0u32);
            for place in places[from..].iter().take_while(|it| it.at.start < first.at.start + NEAR)
            {
                at.end = if together & place.term == 0 { at.end.max(place.at.end) } else { at.end };
                (together, whole) = (together | place.term, whole | place.whole);
            }
            (together.count_ones(), whole.count_ones(), first.whole != 0, at)
        };
        let worth = |it: &(u32, u32, bool, Range<usize>)| (it.0, it.1, it.2);
        let flawless = (terms.count_ones(), whole_terms.count_ones(), whole_terms != 0);
        // Of places that are as good, the first.
        let mut stretches = (0..places.len()).map(stretch);
        let mut best = stretches.next()?;
        while let Some(next) = stretches.next().filter(|_| worth(&best) < flawless) {
            best = if worth(&next) > worth(&best) { next } else { best };
        }
        let (terms_together, whole_words, _, at) = best;
        let phrase = self.phrase.as_ref().and_then(|phrase| phrase.find(text));
        let grade = Grade {
            has_phrase: phrase.is_some(),
            terms: terms.count_ones(),
            terms_together,
            whole_words,
        };
        Some(Found { grade, terms, at: phrase.map_or(at, |phrase| phrase.range()) })
    }
}

/// The text itself, in any letter case and with any spacing.
fn pattern(text: &str) -> anyhow::Result<Regex> {
    let words = Vec::from_iter(text.split_whitespace().map(regex::escape));
    let built = RegexBuilder::new(&words.join(r"\s+")).case_insensitive(true).build();
    built.map_err(|_| anyhow::anyhow!("the query is too long; give a few of its words"))
}

/// Where a text has a term.
struct Place {
    at: Range<usize>,
    /// The term's bit.
    term: u32,
    /// The same, or none if it is part of a longer word.
    whole: u32,
}

impl Place {
    fn new(text: &str, at: Range<usize>, term: u32) -> Self {
        let joins = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let (before, after) = (&text.as_bytes()[..at.start], &text.as_bytes()[at.end..]);
        let is_part = before.last().is_some_and(joins) || after.first().is_some_and(joins);
        Self { at, term, whole: if is_part { 0 } else { term } }
    }
}
