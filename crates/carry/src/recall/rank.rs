//! Puts the texts that match a query in order, the best first.
//!
//! A term counts for more the fewer texts have it. Terms that stand close together count for more
//! than the same terms scattered over a long text.

use std::cmp::Reverse;
use std::ops::Range;

use ctxview_digest::text::boundary;
use ctxview_transcript::conversation::Call;
use rustc_hash::{FxHashMap, FxHashSet};

use super::passage::{Kind, Passage};
use super::query::Query;

/// Terms within this many bytes of each other are taken to be about one thing.
const NEAR: usize = 700;
/// This many of the likeliest matches are weighed by where their terms stand.
const SHORTLIST: usize = 300;

pub struct Match<'a> {
    pub passage: Passage<'a>,
    /// A bit for each term that the text has.
    pub terms: u32,
    /// How many other texts are exactly the same.
    pub copies: usize,
    pub is_by_its_call: bool,
    has_phrase: bool,
    /// Whether it is the kind of text that the query asks for: an explanation, an error, or the
    /// user's words.
    is_asked_for: bool,
    score: f64,
}

pub struct Ranking<'a> {
    pub matches: Vec<Match<'a>>,
    query: &'a Query,
    weights: Vec<f64>,
}

impl<'a> Ranking<'a> {
    pub fn of(query: &'a Query, passages: Vec<Passage<'a>>) -> Self {
        let (texts, all_terms, mut folded) =
            (passages.len(), u32::MAX >> (32 - query.terms.len()), String::new());
        let matching = |passage: Passage<'a>| {
            query.fold(&passage.text, &mut folded);
            let terms = query.terms_in(&folded);
            let has_phrase = terms == all_terms && query.phrase_in(&folded).is_some();
            let is_asked_for = match passage.kind {
                Kind::Reply => query.is_explained_in(&folded),
                Kind::Result => passage.outcome.is_some_and(|it| {
                    query.asks_the_user && !it.answers.is_empty()
                        || query.asks_for_an_error && it.is_error
                }),
                kind => query.asks_the_user && kind == Kind::Prompt,
            };
            // An error seldom says what was being done, so it has the words of its call too.
            let call = passage.call.filter(|_| is_asked_for && query.asks_for_an_error);
            let call_terms = call.map_or(0, |call| {
                query.fold(&call.text(), &mut folded);
                query.terms_in(&folded)
            });
            let terms = terms | call_terms;
            (terms != 0).then_some(Match {
                passage,
                terms,
                is_by_its_call: call_terms != 0,
                copies: 0,
                has_phrase,
                is_asked_for,
                score: 0.0,
            })
        };
        let matches = without_copies(passages.into_iter().filter_map(matching).collect());
        let weight = |term: usize| {
            let having = matches.iter().filter(|it| it.terms >> term & 1 == 1).count();
            (1.0 + texts as f64 / (1 + having) as f64).ln()
        };
        let mut ranking =
            Self { weights: (0..query.terms.len()).map(weight).collect(), matches, query };
        ranking.sort();
        ranking
    }

    fn sort(&mut self) {
        let mut matches = std::mem::take(&mut self.matches);
        for it in &mut matches {
            // A long text has more words by chance.
            it.score = self.worth(it.terms)
                / (1.0 + 0.1 * (1.0 + (it.passage.text.len() / 2_000) as f64).ln());
        }
        matches.sort_by_cached_key(key);
        let shortlist = SHORTLIST.min(matches.len());
        let mut places = Vec::new();
        for it in &mut matches[..shortlist] {
            let (at, near) = self.best_place(&it.passage.text).unwrap_or_default();
            let near = if it.is_by_its_call { self.worth(it.terms) } else { near };
            it.score = (near + 0.3 * it.score) * weight_of(it);
            places.push(at);
        }
        // A file that was read five times gives five like excerpts, and all but one can wait.
        let (mut order, mut seen) = (Vec::from_iter(0..shortlist), FxHashSet::default());
        order.sort_by_key(|at| key(&matches[*at]));
        for at in order {
            let (it, Range { start, end }) = (&mut matches[at], places[at].clone());
            let text = &it.passage.text;
            if !seen.insert(
                text[boundary(text, start.saturating_sub(80))..boundary(text, end + 80)].to_owned(),
            ) {
                (it.score, it.has_phrase) = (it.score * 0.6, false);
            }
        }
        matches[..shortlist].sort_by_cached_key(key);
        self.matches = matches;
    }

    fn worth(&self, terms: u32) -> f64 {
        self.weights
            .iter()
            .enumerate()
            .filter(|(term, _)| terms >> term & 1 == 1)
            .map(|(_, it)| it)
            .sum()
    }

    /// The stretch of a text in which the terms are worth most, and that worth.
    pub fn best_place(&self, text: &str) -> Option<(Range<usize>, f64)> {
        let mut folded = String::new();
        self.query.fold(text, &mut folded);
        let is_letter = |at: Option<usize>| {
            at.and_then(|at| text.as_bytes().get(at)).is_some_and(u8::is_ascii_alphanumeric)
        };
        let places = self.query.places(&folded);
        let mut best: Option<(Range<usize>, f64)> = None;
        for (from, (first, _)) in places.iter().enumerate() {
            let (mut end, mut terms, mut starts, mut wholes) = (first.end, 0, 0, 0);
            for (at, term) in
                places[from..].iter().take_while(|(at, _)| at.start < first.start + NEAR)
            {
                let (bit, starts_a_word) = (1 << term, !is_letter(at.start.checked_sub(1)));
                end = if terms & bit == 0 { end.max(at.end) } else { end };
                terms |= bit;
                starts |= if starts_a_word { bit } else { 0 };
                wholes |= if starts_a_word && !is_letter(Some(at.end)) { bit } else { 0 };
            }
            let worth =
                0.7 * self.worth(terms) + 0.2 * self.worth(starts) + 0.1 * self.worth(wholes);
            if best.as_ref().is_none_or(|(_, most)| worth > *most) {
                best = Some((first.start..end, worth));
            }
        }
        best.map(|(at, worth)| (self.query.phrase_in(&folded).unwrap_or(at), worth))
    }
}

/// What was said is the likeliest to hold an answer. A call or a thought often only asks for one.
fn weight_of(it: &Match) -> f64 {
    let lists_a_file =
        |call: &Call| call.is_edit() || ["Read", "Grep", "Glob"].contains(&&*call.name);
    match it.passage.kind {
        _ if it.is_asked_for => 1.5,
        Kind::Prompt | Kind::Reply | Kind::Notification => 1.0,
        // Code has many words by chance, and Claude can read a file again.
        Kind::Result if it.passage.call.is_some_and(lists_a_file) => 0.6,
        Kind::Result | Kind::Summary => 0.85,
        Kind::Thinking | Kind::Subagent | Kind::Client | Kind::Call => 0.7,
    }
}

/// Of matches that are about as good, those that have left the window come first.
fn key(it: &Match) -> impl Ord + use<> {
    let Passage { back, in_window, kind, turn, .. } = it.passage;
    Reverse((
        it.has_phrase,
        (it.score * 4.0) as u32,
        back > 0 || !in_window,
        kind,
        Reverse(back),
        turn,
    ))
}

/// Keeps the first of each set of texts that are exactly the same, and counts the others.
fn without_copies(mut matches: Vec<Match>) -> Vec<Match> {
    let mut first = FxHashMap::default();
    let originals = matches
        .iter()
        .enumerate()
        .map(|(at, it)| *first.entry((it.passage.kind, &*it.passage.text)).or_insert(at));
    let originals = Vec::from_iter(originals);
    for (at, original) in originals.iter().enumerate() {
        matches[*original].copies += usize::from(at != *original);
    }
    matches
        .into_iter()
        .enumerate()
        .filter(|(at, _)| originals[*at] == *at)
        .map(|(_, it)| it)
        .collect()
}
