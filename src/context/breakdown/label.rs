//! Short names for the items of a conversation.

use ctxview_transcript::conversation::{AGENT_LIST, Call, Conversation, Item, Source, Text};
use rustc_hash::FxHashMap;

/// The most characters of a text that a label quotes.
const QUOTED: usize = 200;
/// The arguments that best say what a call is about, best first.
const SUBJECTS: [&str; 9] = [
    "file_path",
    "notebook_path",
    "command",
    "pattern",
    "url",
    "query",
    "skill",
    "description",
    "path",
];

pub struct Labels<'a> {
    calls: FxHashMap<&'a str, &'a Call>,
    cwd: &'a str,
}

impl<'a> Labels<'a> {
    pub fn of(conversation: &'a Conversation) -> Self {
        let calls = conversation.entries.iter().filter_map(|entry| match &entry.item {
            Item::Call(call) => Some((&*call.id, call)),
            _ => None,
        });
        Self { calls: calls.collect(), cwd: conversation.about.cwd.as_deref().unwrap_or_default() }
    }

    /// The call that an item is, or answers.
    pub fn call(&self, item: &'a Item) -> Option<&'a Call> {
        match item {
            Item::Call(call) => Some(call),
            Item::Result(outcome) => self.calls.get(&*outcome.call_id).copied(),
            _ => None,
        }
    }

    pub fn item(&self, item: &'a Item) -> String {
        match item {
            Item::Prompt(text)
            | Item::Command(text)
            | Item::Summary(text)
            | Item::Reply(text)
            | Item::Thinking(text) => quote_text(text),
            Item::Injected(source, text) => match source {
                Source::Memory(path) | Source::File(path) => quote(self.path(path)),
                Source::SkillList => "the list of skills".to_owned(),
                Source::Skill(name) => quote(name),
                Source::Server(name) => format!("{}: instructions and tool names", quote(name)),
                Source::Hook(name) => format!("{}: {}", quote(name), quote_text(text)),
                Source::CommandOutput | Source::Notification => quote(&untagged(&text.text)),
                Source::Reminder(kind) if kind == AGENT_LIST => "the list of agents".to_owned(),
                Source::Reminder(kind) => {
                    quote(&kind.trim_end_matches("_delta").replace(['_', '-'], " "))
                }
            },
            Item::Call(_) | Item::Result(_) => match self.call(item) {
                Some(call) => quote(&format!("{} {}", call.name, self.subject(call))),
                None => "a call that is not recorded".to_owned(),
            },
            Item::Request(_) | Item::Compaction(_) => String::new(),
        }
    }

    /// What was said, thought or called, where that is more than its label can quote.
    pub fn whole(&self, item: &'a Item) -> Option<String> {
        let text = match item {
            Item::Prompt(text)
            | Item::Command(text)
            | Item::Summary(text)
            | Item::Reply(text)
            | Item::Thinking(text) => text.text.trim().to_owned(),
            Item::Call(call) => format!("{} {}", call.name, self.subject(call)),
            _ => return None,
        };
        (text.contains('\n') || text.chars().nth(QUOTED).is_some()).then_some(text)
    }

    pub fn subject(&self, call: &'a Call) -> &'a str {
        let named = SUBJECTS.iter().find_map(|name| call.input[name].as_str());
        let any = || call.input.as_object()?.values().find_map(|value| value.as_str());
        self.path(named.or_else(any).unwrap_or_default())
    }

    /// A path from the session's folder, if it is inside it.
    fn path(&self, path: &'a str) -> &'a str {
        let inside = path.strip_prefix(self.cwd).filter(|_| !self.cwd.is_empty());
        inside.and_then(|rest| rest.strip_prefix(['/', '\\'])).unwrap_or(path)
    }
}

/// What an item is, in a word or two.
pub fn kind(item: &Item) -> &'static str {
    match item {
        Item::Prompt(_) => "prompt",
        Item::Command(_) => "command",
        Item::Summary(_) => "summary",
        Item::Injected(Source::Memory(_), _) => "memory",
        Item::Injected(Source::Skill(_) | Source::SkillList, _) => "skill",
        Item::Injected(Source::Server(_), _) => "server",
        Item::Injected(Source::File(_), _) => "file",
        Item::Injected(Source::Hook(_), _) => "hook",
        Item::Injected(Source::CommandOutput, _) => "output",
        Item::Injected(Source::Notification, _) => "notice",
        Item::Injected(Source::Reminder(_), _) => "reminder",
        Item::Request(_) => "request",
        Item::Reply(_) => "reply",
        Item::Thinking(_) => "thinking",
        Item::Call(_) => "call",
        Item::Result(outcome) if outcome.is_error => "error",
        Item::Result(_) => "result",
        Item::Compaction(_) => "compaction",
    }
}

fn quote_text(text: &Text) -> String {
    match text.media {
        0 => quote(&text.text),
        1 => quote(&format!("[1 image or document] {}", text.text)),
        count => quote(&format!("[{count} images or documents] {}", text.text)),
    }
}

/// The start of a text, on one line.
pub fn quote(text: &str) -> String {
    let spaced = text.split_whitespace().flat_map(|word| [" ", word]).skip(1);
    let mut characters = spaced.flat_map(str::chars);
    let mut quoted: String = characters.by_ref().take(QUOTED).collect();
    quoted.extend(characters.next().map(|_| "..."));
    quoted
}

/// A command's output without the tags that the client wraps it in, or its colours.
fn untagged(text: &str) -> String {
    let without = |text: &str, opens: char, closes: char| -> String {
        let mut pieces = text.split(opens);
        let first = pieces.next();
        let rest = pieces.map(|piece| piece.split_once(closes).map_or(piece, |(_, after)| after));
        first.into_iter().chain(rest).collect()
    };
    without(&without(&text.replace("><", "> <"), '<', '>'), '\x1b', 'm')
}
