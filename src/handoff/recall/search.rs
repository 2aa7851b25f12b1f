//! Searching a session, its subagents and the sessions that handed off to it.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use ctxview_transcript::conversation::{Bulk, Conversation, Item, Keep, Source};
use ctxview_transcript::tail::Thread;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use walkdir::WalkDir;

use super::passage::{self, Kind, Passage};
use super::query::{Found, Query};
use super::view::Answer;
use crate::handoff::page::{Cleaner, reread};
use crate::handoff::{CARRIED, NOTE_FROM};
use crate::host::paths;
use crate::platform::Env;

/// Once this much of a transcript has matched, the query is too wide to rank it all. From there on
/// only the first few texts with each set of its terms are held.
const MOST_BYTES: usize = 16 << 20;
const FEW: usize = 16;
/// The matches that stay in the running: far more than are shown, since many say the same.
const SHORTLIST: usize = 120;

#[derive(Debug)]
pub struct Match {
    pub passage: Passage,
    pub found: Found,
    pub session: String,
    /// How many handoffs back that session is.
    pub back: usize,
}

pub fn search(query: &Query, transcript: &Path, env: &Env) -> anyhow::Result<Answer> {
    let mut search =
        Search { query, matches: Vec::new(), counts: FxHashMap::default(), is_too_wide: false };
    let (mut sessions, mut lost) = (vec![transcript.to_owned()], Vec::new());
    let mut back = 0;
    while let Some(transcript) = sessions.get(back).cloned() {
        let id = paths::session_of(&transcript);
        back += 1;
        let earlier = match search.session(&transcript, back - 1) {
            Err(error) if back == 1 => return Err(error),
            read => read.inspect_err(|_| lost.push(id.to_string())).unwrap_or_default(),
        };
        for id in earlier {
            match find(&id, &transcript, env) {
                Some(path) => sessions.extend(Some(path).filter(|path| !sessions.contains(path))),
                None => lost.push(id),
            }
        }
    }
    let total = search.narrow();
    let mut answer = Answer::of_matches(query, search.matches, total, lost, &Cleaner::new(env));
    answer.has_more = search.is_too_wide;
    Ok(answer)
}

fn find(session: &str, beside: &Path, env: &Env) -> Option<PathBuf> {
    let is_a_name = session.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    let sibling = is_a_name.then(|| beside.with_file_name(format!("{session}.jsonl")));
    sibling.filter(|path| path.is_file()).or_else(|| paths::transcript_of(env, session, &env.cwd))
}

struct Search<'a> {
    query: &'a Query,
    matches: Vec<Match>,
    /// How many texts have each set of terms, and whether they have the phrase.
    counts: FxHashMap<(u32, bool), usize>,
    /// Whether texts that match have been left uncounted.
    is_too_wide: bool,
}

impl Search<'_> {
    fn read(&mut self, transcript: &Path, thread: Thread) -> anyhow::Result<Conversation> {
        let matching = Matching::new(self.query);
        let conversation = passage::read(transcript, thread, &matching)?;
        self.is_too_wide |= matching.held.borrow().values().any(|count| *count > FEW);
        Ok(conversation)
    }

    /// Gives the ids of the sessions that handed off to this one.
    fn session(&mut self, transcript: &Path, back: usize) -> anyhow::Result<Vec<String>> {
        let id = paths::session_of(transcript);
        let conversation = self.read(transcript, Thread::Main)?;
        self.add(&conversation, &id, back, |passage| passage);
        let earlier =
            Vec::from_iter(conversation.entries.iter().filter_map(|it| handed_off_by(&it.item)));
        let times =
            Vec::from_iter(conversation.numbered().filter_map(|(turn, it)| Some((it.time?, turn))));
        drop(conversation);

        let files =
            WalkDir::new(paths::subagents_of(transcript)).sort_by_file_name().into_iter().flatten();
        for file in files.filter(|file| file.path().extension().is_some_and(|it| it == "jsonl")) {
            let Ok(own) = self.read(file.path(), Thread::Subagent) else {
                continue;
            };
            // It is filed under the turn that started it.
            let began = own.entries.iter().find_map(|entry| entry.time);
            let before = times.iter().rfind(|(time, _)| Some(*time) <= began);
            let turn = before.map_or(1, |(_, turn)| *turn);
            self.add(&own, &id, back, |it| Passage {
                turn,
                kind: Kind::Subagent,
                in_window: false,
                ..it
            });
        }
        Ok(earlier)
    }

    fn add(
        &mut self,
        conversation: &Conversation,
        session: &str,
        back: usize,
        file: impl Fn(Passage) -> Passage,
    ) {
        let query = self.query;
        for passage in passage::of(conversation, |_, text| query.terms_in(text) != 0).map(file) {
            let Some(found) = query.find(&passage.text) else { continue };
            *self.counts.entry((found.terms, found.grade.has_phrase)).or_default() += 1;
            self.matches.push(Match { passage, found, session: session.to_owned(), back });
            if self.matches.len() >= 4 * SHORTLIST {
                self.rank();
            }
        }
    }

    /// Keeps the best, in order. What Claude no longer has comes before what it has.
    fn rank(&mut self) {
        let texts_with = |term: usize| {
            self.counts
                .iter()
                .filter(|((terms, _), _)| terms >> term & 1 == 1)
                .map(|(_, count)| count)
                .sum()
        };
        let spread: Vec<usize> = (0..self.query.term_count()).map(texts_with).collect();
        self.matches.sort_by_cached_key(|Match { passage, found, back, .. }| {
            let own = spread.iter().enumerate().filter(|(term, _)| found.terms >> term & 1 == 1);
            let rarest = own.map(|(_, texts)| *texts).min();
            let is_lost = *back > 0 || !passage.in_window;
            let grade = found.grade;
            Reverse((
                grade.has_phrase,
                grade.terms,
                Reverse(rarest),
                grade,
                is_lost,
                passage.kind,
                Reverse(*back),
                passage.turn,
            ))
        });
        self.matches.truncate(SHORTLIST);
    }

    /// Drops the matches that have less of the query than the best, and counts those that do not.
    fn narrow(&mut self) -> usize {
        self.rank();
        let Some(best) = self.matches.first().map(|best| best.found.grade) else { return 0 };
        let needs_phrase = best.has_phrase && self.query.is_one_argument;
        let stays = |terms: u32, has_phrase: bool| {
            terms.count_ones() == best.terms && (has_phrase || !needs_phrase)
        };
        self.matches.retain(|it| stays(it.found.terms, it.found.grade.has_phrase));
        self.counts
            .iter()
            .filter(|((terms, phrase), _)| stays(*terms, *phrase))
            .map(|(_, count)| count)
            .sum()
    }
}

/// A note names its session. So does the prompt by which the client takes a plan into a new one.
fn handed_off_by(item: &Item) -> Option<String> {
    match item {
        Item::Injected(Source::Hook(_), note) if note.text.contains(NOTE_FROM) => {
            reread::session(&note.text).map(str::to_owned)
        }
        Item::Prompt(prompt) => crate::handoff::facts::planned_in(&prompt.text).map(str::to_owned),
        _ => None,
    }
}

/// Holds the texts that have a term, whole, since a secret is masked by what is around it.
struct Matching<'a> {
    query: &'a Query,
    bytes: Cell<usize>,
    held: RefCell<FxHashMap<u32, usize>>,
    recalls: RefCell<FxHashSet<String>>,
}

impl<'a> Matching<'a> {
    fn new(query: &'a Query) -> Self {
        Self {
            query,
            bytes: Cell::default(),
            held: RefCell::default(),
            recalls: RefCell::default(),
        }
    }

    fn holds(&self, text: &str) -> bool {
        let (terms, mut held) = (self.query.terms_in(text), self.held.borrow_mut());
        if terms == 0 {
            return false;
        }
        self.bytes.set(self.bytes.get() + text.len());
        self.bytes.get() < MOST_BYTES || {
            let with_phrase = terms | u32::from(self.query.has_phrase(text)) << 31;
            let count = held.entry(with_phrase).or_default();
            *count += 1;
            *count <= FEW
        }
    }
}

impl Keep for Matching<'_> {
    fn input(&self, call_id: &str, tool: &str, json: &str) -> Value {
        let text = passage::call_text(tool, json);
        if passage::is_a_recall(tool, &text) {
            self.recalls.borrow_mut().insert(call_id.to_owned());
            return Value::Null;
        }
        if self.holds(&text) { text.into() } else { passage::start_of(&text).into() }
    }

    fn text(&self, bulk: Bulk, text: &str) -> String {
        let is_held = match bulk {
            Bulk::Result { call_id, .. } if self.recalls.borrow().contains(call_id) => false,
            Bulk::Injected(Source::Hook(_)) if text.contains(NOTE_FROM) => true,
            Bulk::Injected(Source::Hook(_)) if text.contains(CARRIED) => false,
            Bulk::Injected(source) if !passage::is_recalled(source) => false,
            _ => self.holds(text),
        };
        if is_held { text.to_owned() } else { String::new() }
    }
}
