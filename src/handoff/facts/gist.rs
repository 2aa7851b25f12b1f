//! Reading a transcript while holding only what a note or a card can use.

use std::cell::RefCell;
use std::io;
use std::path::Path;

use ctxview_core::Tokenizer;
use ctxview_transcript::conversation::{Bulk, Call, Conversation, Excerpts, Keep, Source};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{SHELLS, failures, is_still_running, requests, todos, was_stopped};
use crate::handoff::{NOTE_FROM, relay};
use crate::platform::files;

/// The fields that say what a call is about, the most telling first.
const SUBJECTS: [&str; 8] =
    ["command", "file_path", "notebook_path", "pattern", "url", "query", "skill", "description"];

pub fn read(transcript: &Path) -> io::Result<Conversation> {
    Conversation::read_keeping(files::open(transcript)?, Tokenizer::default(), &Gist::default())
}

/// The command, the file or whatever else a call is about.
pub fn subject(call: &Call) -> &str {
    subject_in(&call.input)
}

fn subject_in(input: &Value) -> &str {
    let field = || SUBJECTS.iter().find_map(|name| input[name].as_str());
    input.as_str().or_else(field).unwrap_or_default()
}

enum Wanted {
    Whole,
    OutputOf(String),
}

#[derive(Default)]
struct Gist {
    /// By the id of each call whose result is still to come.
    open: RefCell<FxHashMap<String, Wanted>>,
}

impl Keep for Gist {
    fn input(&self, call_id: &str, tool: &str, json: &str) -> Value {
        let input: Value = serde_json::from_str(json).unwrap_or_default();
        let want = |wanted| self.open.borrow_mut().insert(call_id.to_owned(), wanted);
        if requests::TOOLS.contains(&tool) || todos::TOOLS.contains(&tool) {
            want(Wanted::Whole);
            return input;
        }
        let subject = subject_in(&input);
        if SHELLS.contains(&tool) {
            want(Wanted::OutputOf(subject.to_owned()));
        }
        if input["run_in_background"] == true { input } else { subject.into() }
    }

    fn text(&self, bulk: Bulk, text: &str) -> String {
        match bulk {
            Bulk::Result { call_id, is_error } => match self.open.borrow_mut().remove(call_id) {
                _ if is_error && was_stopped(text) => text.to_owned(),
                Some(Wanted::Whole) => text.to_owned(),
                Some(Wanted::OutputOf(_)) if is_still_running(text) => text.to_owned(),
                Some(Wanted::OutputOf(command)) => of_command(&command, text, is_error),
                None => String::new(),
            },
            Bulk::Injected(Source::Hook(_)) if text.contains(NOTE_FROM) => text.to_owned(),
            Bulk::Injected(Source::CommandOutput) => Excerpts.text(bulk, text),
            _ => String::new(),
        }
    }
}

fn of_command(command: &str, output: &str, is_error: bool) -> String {
    let mut kept = failures::telling(command, output, is_error);
    if command.contains("commit") {
        kept.extend(output.lines().filter(|line| commit_in(line).is_some()));
    }
    if command.contains("handoff") {
        kept.extend(output.lines().filter(|line| relay::is_receipt(line)));
    }
    kept.join("\n")
}

/// The hash and the subject in git's `[main (root-commit) 1a2b3c4] Subject`.
pub fn commit_in(line: &str) -> Option<String> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (_, hash) = place.rsplit_once(' ')?;
    let is_hash = hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash.then(|| format!("{hash} {}", subject.trim()))
}
