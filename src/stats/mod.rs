//! The user's history: every billed request once, whatever number of transcripts repeat it.

pub mod advice;
mod aftermath;
pub mod calibration;
pub mod export;
mod files;
pub mod group;
pub mod keys;
mod ledger;
pub mod live;
pub mod overview;
pub mod period;
pub mod report;
mod repository;
mod retention;
pub mod tally;
pub mod view;
pub mod windows;

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use ctxview_core::Price;
use ctxview_meter::models;
use ctxview_meter::prices::{Basis, Prices};
use ctxview_transcript::billing::{Circumstances, Compaction, Request, Role};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use period::Period;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::host::{ids, paths};

/// Which part of the history to read.
#[derive(Debug)]
pub struct Selection {
    pub roots: Vec<PathBuf>,
    /// Whether the user named them. Claude Code's own folder may well be missing.
    pub roots_are_named: bool,
    pub period: Period,
    /// Keeps to the sessions that were started in this folder, or below it.
    pub project: Option<PathBuf>,
    /// Keeps to the one session whose id starts like this.
    pub session: Option<String>,
    pub zone: TimeZone,
    pub prices: Prices,
}

impl Selection {
    /// A transcript, and those of its subagents.
    pub fn of_transcript(transcript: &Path, prices: Prices) -> Self {
        Self {
            roots: vec![transcript.to_owned(), paths::subagents_of(transcript)],
            roots_are_named: false,
            period: Period::default(),
            project: None,
            session: None,
            zone: TimeZone::UTC,
            prices,
        }
    }

    /// Where the requests were looked for, in words.
    pub fn place(&self) -> String {
        let roots: Vec<_> = self.roots.iter().map(|root| root.display().to_string()).collect();
        let period = if self.period.is_bounded() { " in that period" } else { "" };
        let project = self.project.as_ref().map(|it| format!(" for {}", it.display()));
        format!("{}{}{period}", roots.join(", "), project.unwrap_or_default())
    }
}

#[derive(Debug)]
pub struct History {
    /// By id. Some may have no request in the period.
    pub sessions: Vec<Session>,
    /// From first to last.
    pub requests: Vec<Billed>,
    pub compactions: Vec<Compaction>,
    pub scan: Scan,
    pub basis: Basis,
    /// What requests and compactions name.
    pub threads: Vec<Thread>,
    /// The start of each five-hour block. Every request counts for these, chosen or not.
    blocks: Vec<Timestamp>,
    /// The time of the first request, chosen or not.
    earliest: Option<Timestamp>,
    /// By the id as it was written.
    models: FxHashMap<Arc<str>, Model>,
    zone: TimeZone,
}

#[derive(Debug)]
pub struct Session {
    pub id: String,
    /// The folder that it was started in.
    pub project: Option<String>,
    pub title: Option<String>,
}

#[derive(Debug)]
pub struct Thread {
    /// An index into [`History::sessions`].
    pub session: usize,
    pub role: Role,
    pub agent: Option<String>,
    pub title: Option<String>,
}

/// A request, and how it came about.
#[derive(Debug)]
pub struct Billed {
    request: Request,
    pub circumstances: Circumstances,
}

impl Deref for Billed {
    type Target = Request;
    fn deref(&self) -> &Request {
        &self.request
    }
}

#[derive(Debug)]
pub struct Model {
    pub name: String,
    pub price: Option<Price>,
}

/// How the reading went. Both lists are in the order of their paths.
#[derive(Debug, Default, Serialize)]
pub struct Scan {
    pub files: usize,
    pub damaged: Vec<Damaged>,
    pub unreadable: Vec<Unreadable>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Damaged {
    pub path: String,
    pub lines: u64,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Unreadable {
    pub path: String,
    pub reason: String,
}

impl History {
    pub fn read(selection: &Selection) -> Result<Self> {
        let roots =
            selection.roots.iter().filter(|root| selection.roots_are_named || root.exists());
        let (ledger, scan) = files::read(roots)?;
        let ledger::Settled { sessions, threads, mut requests, mut compactions } = ledger.settle();

        let in_project = |session: &Session| {
            let within =
                |wanted| session.project.iter().any(|it| Path::new(it).starts_with(wanted));
            selection.project.as_ref().is_none_or(within)
        };
        let find = |start| ids::session(start, &sessions, |it| it.id.clone());
        let named = selection.session.as_deref().map(find).transpose()?;
        let is_chosen =
            |it: &Session| in_project(it) && named.is_none_or(|named| named.id == it.id);
        let chosen: Vec<bool> = sessions.iter().map(is_chosen).collect();
        let times = || requests.iter().filter_map(|request| request.time);
        let (blocks, earliest) = (period::blocks(times()), times().next());
        let keep = |thread: u32, time: Option<Timestamp>| {
            chosen[threads[thread as usize].session] && selection.period.contains(time)
        };
        requests.retain(|request| keep(request.thread, request.time));
        compactions.retain(|compaction| keep(compaction.thread, compaction.time));

        let mut models = FxHashMap::default();
        for pass in requests.iter().flat_map(|request| &request.passes) {
            models.entry(Arc::clone(&pass.model)).or_insert_with_key(|id: &Arc<str>| Model {
                name: models::name(id),
                price: selection.prices.find(id),
            });
        }
        let (basis, zone) = (selection.prices.basis(), selection.zone.clone());
        Ok(Self {
            sessions,
            requests,
            compactions,
            scan,
            basis,
            threads,
            blocks,
            earliest,
            models,
            zone,
        })
    }

    /// The index of a request's session in [`Self::sessions`].
    pub fn session_of(&self, request: &Request) -> usize {
        self.threads[request.thread as usize].session
    }

    pub fn role_of(&self, request: &Request) -> Role {
        self.threads[request.thread as usize].role
    }

    /// The model of a pass in this history.
    pub fn model(&self, id: &str) -> &Model {
        &self.models[id]
    }

    /// That of the pass which describes a request's context.
    pub fn price_of(&self, request: &Request) -> Option<&Price> {
        self.model(&request.context().model).price.as_ref()
    }

    /// Of one transcript's history: the session that it is of. A fork repeats another's requests.
    pub fn own_session(&self, transcript: &Path) -> Option<usize> {
        let id = paths::session_of(transcript);
        let latest = || self.requests.last().map(|request| self.session_of(request));
        self.sessions.iter().position(|session| session.id == id).or_else(latest)
    }

    /// The local day of a request.
    pub fn day_of(&self, request: &Request) -> Option<Date> {
        request.time.map(|time| self.zone.to_datetime(time).date())
    }

    /// The models that have no price, by name.
    pub fn unpriced_models(&self) -> Vec<&str> {
        let unpriced = self.models.values().filter(|model| model.price.is_none());
        let mut names: Vec<_> = unpriced.map(|model| model.name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}
