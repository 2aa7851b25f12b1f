//! A session as the model saw it: the active branch of a transcript, in order, as typed items.
//!
//! Subagents' records, branches left behind by a rewind and the copies that a resume makes are
//! left out. Bulky text is kept as an excerpt with its estimated size, so that memory follows the
//! number of items and not the size of the file.

mod attachment;
mod branch;
mod keep;
mod message;
mod preamble;
mod queue;
mod record;
#[cfg(test)]
mod tests;
mod text;
mod turns;

use std::io::{self, Read};

use ctxview_core::{Tokenizer, Tokens};
use jiff::Timestamp;
use serde_json::Value;

pub use keep::{Bulk, Excerpts, Keep};
pub use preamble::{Preamble, Tool, server_of};
pub use text::Text;
pub use turns::Role;

use crate::lines::{Line, Lines};
use crate::tail::Thread;

#[derive(Debug, Default)]
pub struct Conversation {
    /// From the session's start (or its last `/clear`), through every compaction.
    pub entries: Vec<Entry>,
    /// The system prompt and the tools of the last request. Old clients record neither.
    pub preamble: Preamble,
    pub about: About,
    /// Lines that are records, whether on the branch or not.
    pub records: usize,
    /// Lines that are not. A last line that is still being written does not count.
    pub unreadable: usize,
}

/// The latest that the transcript says of the session.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct About {
    pub session_id: Option<String>,
    pub title: Option<String>,
    pub cwd: Option<String>,
    pub git_branch: Option<String>,
    pub model: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub time: Option<Timestamp>,
    /// Whether it is in the window now: after the last compaction, or carried over by it.
    pub in_window: bool,
    pub item: Item,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Item {
    /// What the user typed to Claude, whole.
    Prompt(Text),
    /// A slash command as `/name arguments`, or a shell command as `! command`.
    Command(Text),
    /// What stands for the conversation before a compaction, whole.
    Summary(Text),
    /// Text that the client added.
    Injected(Source, Text),
    /// Comes once for each billed response, ahead of its blocks.
    Request(Request),
    /// What Claude said, whole.
    Reply(Text),
    /// Often empty or abridged: the API does not return all of it.
    Thinking(Text),
    Call(Call),
    Result(Outcome),
    Compaction(Compaction),
}

/// The [`Source::Reminder`] that lists the agents which the user or a plugin has added.
pub const AGENT_LIST: &str = "agent_listing_delta";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// A memory file such as `CLAUDE.md`, by its path.
    Memory(String),
    /// The names and descriptions of all skills.
    SkillList,
    /// The body of a skill that was used, by its name.
    Skill(String),
    /// An MCP server's instructions or the names of its deferred tools, by the server's name.
    Server(String),
    /// A file that was mentioned with `@` or restored after a compaction, by its path.
    File(String),
    /// A hook's output, by the hook's name.
    Hook(String),
    /// The output of a slash command or of a shell command.
    CommandOutput,
    /// Word from a background task or a teammate.
    Notification,
    /// Anything else, by the client's name for it.
    Reminder(String),
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Request {
    /// What the context held before this response. Never zero.
    pub held: Tokens,
    /// Some old clients record only the first few tokens of it.
    pub output: Tokens,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// Long strings inside it are excerpts.
    pub input: Value,
    /// An estimate for the whole call.
    pub tokens: Tokens,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outcome {
    /// The [`Call::id`] that this answers.
    pub call_id: String,
    pub is_error: bool,
    pub text: Text,
    /// The deferred tools whose schemas this brought into the window.
    pub loads: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Compaction {
    /// False for `/compact`.
    pub automatic: bool,
}

impl Conversation {
    /// Reads a whole transcript. `tokenizer` makes the estimates.
    pub fn read(source: impl Read, tokenizer: Tokenizer) -> io::Result<Self> {
        Self::read_keeping(source, tokenizer, &Excerpts)
    }

    /// The same, with something other than an excerpt of each bulky text.
    pub fn read_keeping(
        source: impl Read,
        tokenizer: Tokenizer,
        keep: &dyn Keep,
    ) -> io::Result<Self> {
        Self::read_thread(source, Thread::Main, tokenizer, keep)
    }

    /// The same, of a session's file or of a subagent's own.
    pub fn read_thread(
        source: impl Read,
        thread: Thread,
        tokenizer: Tokenizer,
        keep: &dyn Keep,
    ) -> io::Result<Self> {
        let mut reader = record::Reader::new(keep::Sieve { tokenizer, keep }, thread);
        let (mut records, mut unreadable) = (0, 0);
        let mut lines = Lines::new(source);
        while let Some(line) = lines.next_line()? {
            match line.bytes().map(|bytes| reader.take(bytes)) {
                Some(Ok(())) => records += 1,
                Some(Err(error)) if error.is_eof() && matches!(line, Line::Last(_)) => {}
                _ => unreadable += 1,
            }
        }
        Ok(Self { records, unreadable, ..reader.finish() })
    }

    /// The entries that the model still has.
    pub fn window(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.in_window)
    }
}
