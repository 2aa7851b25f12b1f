//! What a transcript's session, its subagents and each of its turns cost, as `stats` counts it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use ctxview_core::Tokens;
use ctxview_core::cache::Cause;
use ctxview_core::cost::Dollars;
use ctxview_meter::prices::Basis;
use ctxview_transcript::billing::Role;
use ctxview_transcript::conversation::{Conversation, Item};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::subagents;
use crate::host::paths;
use crate::stats::tally::Tally;
use crate::stats::{Billed, History};

/// The client may record the request for a summary just after the compaction itself.
const RECORDED_WITHIN: SignedDuration = SignedDuration::from_secs(10);

#[derive(Debug)]
pub struct Bill {
    pub title: Option<String>,
    /// With its subagents.
    pub total: Tally,
    pub basis: Basis,
    /// The dearest first.
    pub subagents: Vec<Subagent>,
}

#[derive(Debug, Serialize)]
pub struct Subagent {
    pub agent: String,
    pub title: Option<String>,
    #[serde(flatten)]
    pub tally: Tally,
}

/// What one request was billed.
#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct Charge {
    /// Unknown where its model has no price.
    pub cost_usd: Option<Dollars>,
    /// What it read from the cache.
    pub cached: Option<Tokens>,
    pub cache_miss: Option<Miss>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Miss {
    pub cause: Cause,
    /// What had been sent before, and was not read from the cache.
    pub tokens: Tokens,
    /// What was paid above a cache read.
    pub cost_usd: Option<Dollars>,
    pub pause_seconds: Option<u32>,
}

impl Bill {
    pub fn of(history: &History, transcript: &Path) -> Self {
        let session = history.own_session(transcript);
        let mut tallies = BTreeMap::<&str, (Option<&String>, Tally)>::new();
        for request in &history.requests {
            let thread = &history.threads[request.thread as usize];
            if let Some(agent) = &thread.agent {
                let (title, tally) = tallies.entry(agent).or_default();
                *title = thread.title.as_ref();
                *tally += &history.tally(request);
            }
        }
        let subagent = |file: std::path::PathBuf| {
            let (agent, (errand, tally)) = tallies.remove_entry(subagents::id_of(&file)?)?;
            let title = subagents::title(&file).or_else(|| errand.cloned());
            Some(Subagent { agent: agent.to_owned(), title, tally })
        };
        let mut subagents: Vec<_> =
            paths::subagent_transcripts(transcript).filter_map(subagent).collect();
        subagents.sort_by_cached_key(|it| (Reverse(it.tally.cost), it.agent.clone()));
        let title = || history.sessions[session?].title.clone();
        Self {
            title: subagents::title(transcript).or_else(title),
            total: session.map(|it| history.tally_session(it)).unwrap_or_default(),
            basis: history.basis,
            subagents,
        }
    }
}

/// The charges of a conversation's requests and compactions, by the index of their entries.
///
/// An entry does not name its request, which is told by what it held and when.
pub fn charges(
    conversation: &Conversation,
    history: &History,
    is_subagent: bool,
) -> BTreeMap<usize, Charge> {
    let mut requests = BTreeMap::<(Tokens, Option<Timestamp>, usize), &Billed>::new();
    let mut summaries = BTreeMap::<Timestamp, &Billed>::new();
    for (index, request) in history.requests.iter().enumerate() {
        if is_subagent || history.role_of(request) == Role::Main {
            requests.insert((request.held(), request.time, index), request);
        } else if request.circumstances.summarises {
            summaries.extend(request.time.map(|time| (time, request)));
        }
    }
    let (mut charges, mut last_reply) = (BTreeMap::new(), None);
    for (at, entry) in conversation.entries.iter().enumerate() {
        let billed = match entry.item {
            Item::Request(request) => {
                last_reply = entry.time;
                let key = (request.held, entry.time, 0);
                let near = [requests.range(key..).next(), requests.range(..key).next_back()];
                let found = near.into_iter().flatten().find(|(it, _)| it.0 == request.held);
                found.map(|(key, _)| *key).and_then(|key| requests.remove(&key))
            }
            Item::Compaction(_) => entry.time.and_then(|time| {
                let latest = time.checked_add(RECORDED_WITHIN).ok()?;
                let near =
                    [summaries.range(..time).next_back(), summaries.range(time..latest).next()];
                let near = near.into_iter().flatten().map(|(at, _)| *at);
                let since_reply = near.filter(|at| Some(*at) > last_reply);
                summaries.remove(&since_reply.min_by_key(|at| at.duration_since(time).abs())?)
            }),
            _ => None,
        };
        charges.extend(billed.map(|request| (at, Charge::of(request, history))));
    }
    charges
}

impl Charge {
    fn of(request: &Billed, history: &History) -> Self {
        let tally = history.tally(request);
        Self {
            cost_usd: tally.known_cost(),
            cached: Some(request.opening().charges.cache_read),
            cache_miss: request.miss().map(|miss| Miss {
                cause: miss.cause,
                tokens: miss.tokens,
                cost_usd: tally.misses().cost_usd,
                pause_seconds: request.circumstances.predecessor.and_then(|it| it.pause_seconds),
            }),
        }
    }
}
