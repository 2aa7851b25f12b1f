//! What a window holds now, from as little of its transcript as will tell.

mod backwards;
mod folder;
mod opening;
mod record;
mod stretch;
mod turn;

use std::io::{self, Read, Seek};

use ctxview_core::Tokens;

use backwards::Backwards;
pub use folder::last_folder;
pub use opening::Opening;
use record::{BOUNDARY, CallBlock, MODEL_SWITCH, Record, SUMMARY, TextBlock, USAGE};
pub use stretch::Stretch;
pub use turn::Turn;

/// After this many replies in a row with no usage, an earlier figure says too little to look for.
const MOST_UNREPORTED: usize = 3;
/// How far back another line of a reply is looked for, where an old client does not say that there is one.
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
pub struct Compaction {
    pub summary: String,
    /// The client's estimate of the summary and the messages that it kept.
    pub left: Tokens,
    /// What was carried at the point from which it summarised, if it kept all before that.
    pub kept_start: Option<Tokens>,
    /// The model of the last reply before it.
    pub model: Option<String>,
    /// Whether the replies before it came with no usage.
    pub follows_unreported: bool,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub enum Last {
    #[default]
    Nothing,
    Reply(Reply),
    Compaction(Compaction),
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Tail {
    /// The last reply with usage, or a compaction if one came after it.
    pub last: Last,
    /// Where that record starts.
    pub offset: u64,
    /// The newest of any later replies that came with no usage.
    pub unreported: Option<Reply>,
    /// The display name of a model that the user has switched to since the last reply.
    pub switched_to: Option<String>,
}

impl Tail {
    /// Reads backwards from `length`.
    pub fn read(mut file: impl Read + Seek, length: u64, thread: Thread) -> io::Result<Self> {
        let (mut tail, kept_up_to) = Self::of_window(&mut file, length, thread)?;
        let Last::Compaction(compaction) = &mut tail.last else { return Ok(tail) };
        if let Some(uuid) = kept_up_to
            && let Some(end) = end_of_record(&mut file, tail.offset, &uuid)?
        {
            compaction.kept_start = Self::of_window(&mut file, end, thread)?
                .0
                .reply()
                .map(|reply| reply.held + reply.output);
        }
        if tail.unreported.is_none() {
            let (before, _) = Self::of_window(&mut file, tail.offset, thread)?;
            compaction.model = before.model().map(str::to_owned);
            compaction.follows_unreported = before.unreported.is_some() && before.reply().is_none();
            tail.switched_to = tail.switched_to.or(before.switched_to);
        }
        Ok(tail)
    }

    /// No further back than the last compaction. With it comes the last record of a start that it kept.
    fn of_window(
        file: impl Read + Seek,
        length: u64,
        thread: Thread,
    ) -> io::Result<(Self, Option<String>)> {
        let mut lines = Backwards::new(file, 0..length, [USAGE, BOUNDARY, SUMMARY, MODEL_SWITCH]);
        let (mut tail, mut summary, mut unreported) = (Self::default(), String::new(), Vec::new());
        while let Some(line) = lines.previous(0)?.filter(|_| unreported.len() < MOST_UNREPORTED) {
            let [usage, _, is_summary, switch] = line.has;
            if (is_summary || switch) && !usage {
                let Some(record) = lines.record::<TextBlock>(&line.span, thread)? else { continue };
                if record.is_compact_summary {
                    summary = record.into_user_text().unwrap_or_default();
                } else if tail.switched_to.is_none() && tail.unreported.is_none() {
                    tail.switched_to = record.into_user_text().as_deref().and_then(switched_model);
                }
                continue;
            }
            let Some(record) = lines.record::<CallBlock>(&line.span, thread)? else { continue };
            if record.is_boundary() {
                let compaction =
                    Compaction { summary, left: record.tokens_left(), ..Compaction::default() };
                return Ok((
                    Self { last: Last::Compaction(compaction), offset: line.span.start, ..tail },
                    record.kept_up_to(),
                ));
            }
            let earlier = record.earlier_lines();
            match record.into_reply() {
                Some(reply) if reply.held.is_zero() => {
                    if reply.id.is_empty() || unreported.last() != Some(&reply.id) {
                        unreported.push(reply.id.clone());
                    }
                    tail.unreported.get_or_insert(reply);
                }
                Some(mut reply) => {
                    if let Some(later) = tail
                        .unreported
                        .take_if(|later| later.id == reply.id && !reply.id.is_empty())
                    {
                        reply.merge(later);
                    }
                    gather_siblings(&mut lines, (line.span.start, earlier), thread, &mut reply)?;
                    return Ok((
                        Self { last: Last::Reply(reply), offset: line.span.start, ..tail },
                        None,
                    ));
                }
                None => {}
            }
        }
        Ok((tail, None))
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

    /// The model that last answered.
    pub fn model(&self) -> Option<&str> {
        match (self.newest_reply(), &self.last) {
            (Some(reply), _) => reply.model.as_deref(),
            (None, Last::Compaction(compaction)) => compaction.model.as_deref(),
            (None, _) => None,
        }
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

/// From a line of a reply: where it starts, and how many of the reply's lines come before it if that is known.
fn gather_siblings<const N: usize>(
    lines: &mut Backwards<impl Read + Seek, N>,
    (mut start, mut earlier): (u64, Option<u64>),
    thread: Thread,
    reply: &mut Reply,
) -> io::Result<()> {
    while earlier != Some(0) {
        let floor = if earlier.is_some() { 0 } else { start.saturating_sub(SIBLING_REACH) };
        let Some(line) = lines.previous(floor)? else { break };
        let Some(record) = lines.record::<CallBlock>(&line.span, thread)? else { continue };
        let (is_boundary, before_it) = (record.is_boundary(), record.earlier_lines());
        // Some relays give every reply one id.
        let agrees = |it: &Reply| earlier.is_some() || it.held.is_zero() || it.held == reply.held;
        match record.into_reply() {
            Some(sibling) if sibling.id == reply.id && agrees(&sibling) => {
                reply.merge(sibling);
                (start, earlier) = (line.span.start, before_it);
            }
            None if !is_boundary => {}
            _ => break,
        }
    }
    Ok(())
}

fn end_of_record(file: impl Read + Seek, before: u64, uuid: &str) -> io::Result<Option<u64>> {
    let mut lines = Backwards::new(file, 0..before, [uuid]);
    while let Some(line) = lines.previous(0)? {
        if lines
            .parse::<Record<CallBlock>>(&line.span)?
            .is_some_and(|record| record.uuid.as_deref() == Some(uuid))
        {
            return Ok(Some(line.span.end));
        }
    }
    Ok(None)
}

/// From ``<local-command-stdout>Set model to `Opus 4.6` and saved…``, with the name in bold in older clients.
fn switched_model(text: &str) -> Option<String> {
    let rest = text.strip_prefix("<local-command")?.strip_prefix(MODEL_SWITCH)?;
    let name = rest.strip_prefix('`').or(rest.strip_prefix("\x1b[1m"))?;
    name.split(['`', '\x1b']).next().map(str::to_owned)
}

#[cfg(test)]
mod tests;
