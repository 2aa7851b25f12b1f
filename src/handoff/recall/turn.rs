//! One turn, whole.

use std::path::Path;

use anyhow::ensure;
use ctxview_transcript::conversation::{Bulk, Item, Keep};
use ctxview_transcript::tail::Thread;
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::passage;
use super::view::Answer;
use crate::handoff::page::Cleaner;
use crate::host::paths;
use crate::platform::Env;

/// Turns and pages are counted from 1.
pub fn turn(number: usize, page: usize, transcript: &Path, env: &Env) -> anyhow::Result<Answer> {
    // Which calls are the turn's is known only once the whole file has shown which branch is live.
    let outline = passage::read(transcript, Thread::Main, &OfCalls::default())?;
    let turns = outline.numbered().last().map_or(0, |(turn, _)| turn);
    ensure!(
        turns > 0,
        "{} has no conversation; name another with --transcript",
        transcript.display()
    );
    ensure!(
        (1..=turns).contains(&number),
        "there is no turn {number}; this session's are 1 to {turns}"
    );
    let mut wanted = OfCalls::default();
    for (_, entry) in outline.numbered().filter(|(turn, _)| *turn == number) {
        match &entry.item {
            Item::Call(call) => drop(wanted.ids.insert(call.id.clone())),
            Item::Result(outcome) => drop(wanted.ids.insert(outcome.call_id.clone())),
            Item::Thinking(_) => wanted.thinking = true,
            Item::Injected(..) => wanted.injected = true,
            _ => {}
        }
    }
    drop(outline);
    let conversation = passage::read(transcript, Thread::Main, &wanted)?;
    let passages = passage::of(&conversation, |turn, _| turn == number);
    Answer::of_turn(passages, &paths::session_of(transcript), page, &Cleaner::new(env))
}

#[derive(Default)]
struct OfCalls {
    ids: FxHashSet<String>,
    thinking: bool,
    injected: bool,
}

impl Keep for OfCalls {
    fn input(&self, call_id: &str, tool: &str, json: &str) -> Value {
        self.ids.contains(call_id).then(|| passage::call_text(tool, json)).into()
    }

    fn text(&self, bulk: Bulk, text: &str) -> String {
        let is_held = match bulk {
            Bulk::Result { call_id, .. } => self.ids.contains(call_id),
            Bulk::Injected(source) => self.injected && passage::is_recalled(source),
            _ => self.thinking,
        };
        if is_held { text.to_owned() } else { String::new() }
    }
}
