//! A session as the texts that can be recalled, each with whose it is.

use std::path::Path;

use anyhow::{Context, ensure};
use ctxview_core::Tokenizer;
use ctxview_transcript::conversation::{Conversation, Item, Keep, Source};
use ctxview_transcript::tail::Thread;
use jiff::Timestamp;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::Value;

use crate::handoff::facts::runs;
use crate::platform::files;

/// In order of how much a match in it is worth, the least first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Thinking,
    /// Anything in a subagent's own conversation.
    Subagent,
    Summary,
    /// What the client added: a file, a skill, a hook's or a slash command's output.
    Client,
    Call,
    Result,
    /// Word from a background task, a subagent or a teammate.
    Notification,
    Reply,
    Prompt,
}

#[derive(Debug, Clone)]
pub struct Passage {
    pub turn: usize,
    pub kind: Kind,
    pub time: Option<Timestamp>,
    pub in_window: bool,
    /// Of a result, the start of its call.
    pub call: Option<String>,
    pub text: String,
}

pub fn read(transcript: &Path, thread: Thread, keep: &dyn Keep) -> anyhow::Result<Conversation> {
    let read = |file| Conversation::read_thread(file, thread, Tokenizer::default(), keep);
    let name = transcript.display();
    let conversation =
        files::open(transcript).and_then(read).with_context(|| format!("cannot read {name}"))?;
    ensure!(
        conversation.records > 0 || conversation.unreadable == 0,
        "{name} is not a Claude Code transcript"
    );
    Ok(conversation)
}

/// Whether the client's text is about this session, and not a listing or a reminder that any has.
pub fn is_recalled(source: &Source) -> bool {
    !matches!(
        source,
        Source::SkillList | Source::Server(_) | Source::Reminder(_) | Source::Memory(_)
    )
}

/// A call as text: the tool, and each argument on a line.
pub fn call_text(tool: &str, json: &str) -> String {
    fn gather(value: &Value, text: &mut String) {
        match value {
            Value::Null | Value::Bool(_) => {}
            Value::Number(number) => text.extend([&number.to_string(), "\n"]),
            Value::String(line) => text.extend([line, "\n"]),
            Value::Array(items) => items.iter().for_each(|item| gather(item, text)),
            Value::Object(fields) => fields.values().for_each(|field| gather(field, text)),
        }
    }
    let mut text = format!("{tool} ");
    gather(&serde_json::from_str(json).unwrap_or_default(), &mut text);
    text
}

/// Whether a call, as [`call_text`], is itself a recall. It and its result would match every time.
pub fn is_a_recall(tool: &str, text: &str) -> bool {
    runs(tool, text, "recall")
}

/// Enough of a call to name it by, with some to spare, so that no secret is cut where it will show.
pub fn start_of(call: &str) -> &str {
    let line = call.lines().next().unwrap_or_default();
    &line[..line.char_indices().nth(400).map_or(line.len(), |(at, _)| at)]
}

/// Those texts of a conversation that `is_wanted` by their turn and their content. Its calls'
/// inputs are strings.
pub fn of(
    conversation: &Conversation,
    mut is_wanted: impl FnMut(usize, &str) -> bool,
) -> impl Iterator<Item = Passage> {
    let mut calls = FxHashMap::default();
    conversation.numbered().filter_map(move |(turn, entry)| {
        let (kind, text, call) = match &entry.item {
            Item::Prompt(text) | Item::Command(text) => (Kind::Prompt, &*text.text, None),
            Item::Summary(text) => (Kind::Summary, &*text.text, None),
            Item::Reply(text) => (Kind::Reply, &*text.text, None),
            Item::Thinking(text) => (Kind::Thinking, &*text.text, None),
            Item::Injected(Source::Notification, text) => (Kind::Notification, &*text.text, None),
            Item::Injected(_, text) => (Kind::Client, &*text.text, None),
            Item::Call(call) => {
                let text = call.input.as_str()?;
                calls.insert(&call.id, start_of(text));
                (Kind::Call, text, None)
            }
            Item::Result(outcome) => {
                (Kind::Result, &*outcome.text.text, calls.remove(&outcome.call_id))
            }
            Item::Request(_) | Item::Compaction(_) => return None,
        };
        (!text.is_empty() && is_wanted(turn, text)).then(|| Passage {
            turn,
            kind,
            time: entry.time,
            in_window: entry.in_window,
            call: call.map(str::to_owned),
            text: text.to_owned(),
        })
    })
}
