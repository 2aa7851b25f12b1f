//! The first request of a window.

use std::io::{self, Read, Seek, SeekFrom};

use ctxview_core::Tokens;
use serde::{Deserialize, Serialize};

use super::Thread;
use super::record::{CallBlock, Record, SUMMARY, TextBlock, USAGE};
use crate::lines::{Lines, parse};

/// Past this many, the session is taken to have no usage at all.
const MOST_UNREPORTED_LINES: usize = 16;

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
        while let Some(line) = lines.next_line()?.filter(|_| unreported < MOST_UNREPORTED_LINES) {
            let line = line.bytes().unwrap_or_default();
            let has = |marker: &str| memchr::memmem::find(line, marker.as_bytes()).is_some();
            if has(USAGE) {
                let record = parse::<Record<CallBlock>>(line).filter(|record| record.is_of(thread));
                match record.and_then(Record::into_reply) {
                    Some(reply) if reply.held.is_zero() => unreported += 1,
                    Some(reply) => {
                        return Ok(Some(Self { model: reply.model, held: reply.held, typed }));
                    }
                    None => {}
                }
            } else if has("\"user\"") && !has(SUMMARY) {
                let record = parse::<Record<TextBlock>>(line).filter(|record| record.is_of(thread));
                typed += record
                    .and_then(Record::into_user_text)
                    .map_or(0, |text| text.chars().count() as u64);
            }
        }
        Ok(None)
    }
}
