//! What a window holds now, from as little of its transcript as will tell.

mod backwards;
mod record;

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use ctxview_core::Tokens;
use serde::{Deserialize, Serialize};

use crate::lines::Lines;
use backwards::Backwards;
use record::{BOUNDARY, CallBlock, MODEL_SWITCH, Record, SUMMARY, TextBlock, USAGE};

/// After this many lines of replies with no usage, no earlier usage is looked for.
const MOST_UNREPORTED: usize = 16;
/// How far back from one line of a reply another is looked for.
const SIBLING_REACH: u64 = 128 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Thread {
    Main,
    /// In a subagent's own file, where every record is a sidechain's.
    Subagent,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply {
    pub id: String,
    pub model: Option<String>,
    pub client_version: Option<String>,
    pub held: Tokens,
    pub output: Tokens,
    /// The input of all its passes, which only an advisor request has more than one of.
    pub summed: Tokens,
    /// The ids of its tool calls.
    pub calls: Vec<String>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub enum Last {
    #[default]
    Nothing,
    Reply(Reply),
    Compaction {
        summary: String,
    },
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Tail {
    /// The last reply with usage, or a compaction if one came after it.
    pub last: Last,
    /// Where that record starts.
    pub offset: u64,
    /// The newest of any later replies that came with no usage.
    pub unreported: Option<Reply>,
    /// The display name of a model that the user has switched to since.
    pub switched_to: Option<String>,
}

impl Tail {
    /// Reads backwards from `length`.
    pub fn read(file: impl Read + Seek, length: u64, thread: Thread) -> io::Result<Self> {
        let mut lines = Backwards::new(file, 0..length, [USAGE, BOUNDARY, SUMMARY, MODEL_SWITCH]);
        let (mut tail, mut summary, mut unreported) = (Self::default(), String::new(), 0);
        while let Some(line) = lines.previous(0)?.filter(|_| unreported < MOST_UNREPORTED) {
            let [usage, boundary, is_summary, switch] = line.has;
            if (is_summary || switch) && !usage {
                let Some(record) = lines
                    .parse::<Record<TextBlock>>(&line.span)?
                    .filter(|record| record.is_of(thread))
                else {
                    continue;
                };
                if record.is_compact_summary {
                    summary = record.into_user_text().unwrap_or_default();
                } else if tail.switched_to.is_none() && tail.unreported.is_none() {
                    tail.switched_to = record.into_user_text().as_deref().and_then(switched_model);
                }
                continue;
            }
            let Some(record) =
                lines.parse::<Record<CallBlock>>(&line.span)?.filter(|record| record.is_of(thread))
            else {
                continue;
            };
            if boundary && record.is_boundary() {
                return Ok(Self {
                    last: Last::Compaction { summary },
                    offset: line.span.start,
                    ..tail
                });
            }
            let whole = record.starts_its_reply();
            match record.into_reply() {
                Some(reply) if reply.held.is_zero() => {
                    tail.unreported.get_or_insert(reply);
                    unreported += 1;
                }
                Some(mut reply) => {
                    if let Some(later) = tail
                        .unreported
                        .take_if(|later| later.id == reply.id && !reply.id.is_empty())
                    {
                        reply.merge(later);
                    }
                    if !whole {
                        gather_siblings(&mut lines, line.span.start, thread, &mut reply)?;
                    }
                    return Ok(Self { last: Last::Reply(reply), offset: line.span.start, ..tail });
                }
                None => {}
            }
        }
        Ok(tail)
    }

    pub fn reply(&self) -> Option<&Reply> {
        match &self.last {
            Last::Reply(reply) => Some(reply),
            _ => None,
        }
    }

    /// The newest reply, with usage or without.
    pub fn newest_reply(&self) -> Option<&Reply> {
        self.unreported.as_ref().or(self.reply())
    }
}

impl Reply {
    /// One reply is written as a line for each block, and the counts on some of them are partial.
    fn merge(&mut self, other: Self) {
        self.held = self.held.max(other.held);
        self.output = self.output.max(other.output);
        self.summed = self.summed.max(other.summed);
        self.calls.extend(other.calls);
    }
}

fn gather_siblings<const N: usize>(
    lines: &mut Backwards<impl Read + Seek, N>,
    mut from: u64,
    thread: Thread,
    reply: &mut Reply,
) -> io::Result<()> {
    while let Some(line) = lines.previous(from.saturating_sub(SIBLING_REACH))? {
        let Some(record) =
            lines.parse::<Record<CallBlock>>(&line.span)?.filter(|record| record.is_of(thread))
        else {
            continue;
        };
        if record.is_boundary() {
            break;
        }
        let first = record.starts_its_reply();
        match record.into_reply() {
            Some(sibling) if sibling.id == reply.id => reply.merge(sibling),
            Some(_) => break,
            None => continue,
        }
        if first {
            break;
        }
        from = line.span.start;
    }
    Ok(())
}

/// From ``<local-command-stdout>Set model to `Opus 4.6` and saved…``, with the name in bold in older clients.
fn switched_model(text: &str) -> Option<String> {
    let rest = text.strip_prefix("<local-command")?.strip_prefix(MODEL_SWITCH)?;
    let name = rest.strip_prefix('`').or(rest.strip_prefix("\x1b[1m"))?;
    name.split(['`', '\x1b']).next().map(str::to_owned)
}

/// The first request of a window.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    pub model: Option<String>,
    pub held: Tokens,
    /// The characters of the user's own text in it.
    pub typed: u64,
}

impl Opening {
    /// What it held besides a large paste, which the client counts at three characters a token.
    pub fn overhead(&self) -> Tokens {
        const PASTE: u64 = 6_000;
        self.held - Tokens(if self.typed >= PASTE { self.typed / 3 } else { 0 })
    }

    /// Reads forwards from `start`. `None` until a reply with usage has landed.
    pub fn read(
        mut file: impl Read + Seek,
        start: u64,
        thread: Thread,
    ) -> io::Result<Option<Self>> {
        file.seek(SeekFrom::Start(start))?;
        let mut lines = Lines::with_capacity(32 << 10, file);
        let (mut typed, mut unreported) = (0, 0);
        while let Some(line) = lines.next_line()?.filter(|_| unreported < MOST_UNREPORTED) {
            let line = line.bytes().unwrap_or_default();
            let has = |marker: &str| memchr::memmem::find(line, marker.as_bytes()).is_some();
            if has(USAGE) {
                let record = serde_json::from_slice::<Record<CallBlock>>(line)
                    .ok()
                    .filter(|record| record.is_of(thread));
                match record.and_then(Record::into_reply) {
                    Some(reply) if reply.held.is_zero() => unreported += 1,
                    Some(reply) => {
                        return Ok(Some(Self { model: reply.model, held: reply.held, typed }));
                    }
                    None => {}
                }
            } else if has("\"user\"") && !has(SUMMARY) {
                let record = serde_json::from_slice::<Record<TextBlock>>(line)
                    .ok()
                    .filter(|record| record.is_of(thread));
                typed += record
                    .and_then(Record::into_user_text)
                    .map_or(0, |text| text.chars().count() as u64);
            }
        }
        Ok(None)
    }
}

/// The main thread's ups and downs over a stretch of a transcript.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Stretch {
    pub peak: Tokens,
    /// Where the last compaction's record ends.
    pub compacted_at: Option<u64>,
    /// The smallest request that directly followed a compaction.
    pub least_after_compaction: Option<Tokens>,
}

impl Stretch {
    pub fn read(file: impl Read + Seek, span: Range<u64>) -> io::Result<Self> {
        let mut lines = Backwards::new(file, span, [USAGE, BOUNDARY]);
        let (mut stretch, mut next) = (Self::default(), None);
        while let Some(line) = lines.previous(0)? {
            let Some(record) = lines
                .parse::<Record<CallBlock>>(&line.span)?
                .filter(|record| record.is_of(Thread::Main))
            else {
                continue;
            };
            if record.is_boundary() {
                stretch.compacted_at.get_or_insert(line.span.end);
                stretch.least_after_compaction =
                    next.take().into_iter().chain(stretch.least_after_compaction).min();
            } else if let Some(reply) = record.into_reply().filter(|reply| !reply.held.is_zero()) {
                stretch.peak = stretch.peak.max(reply.held);
                next = Some(reply.held);
            }
        }
        Ok(stretch)
    }
}

#[cfg(test)]
mod tests;
