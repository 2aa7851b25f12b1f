//! How the turn of the last reply stands.

use std::io::{self, Read, Seek};

use super::Thread;
use super::backwards::Backwards;
use super::record::{INTERRUPTION, TextBlock, USAGE};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Turn {
    /// The model has ended it, or the user has.
    pub is_over: bool,
    /// A skill has put another model in the place of the session's.
    pub is_of_skill: bool,
}

impl Turn {
    /// Reads backwards from `length`.
    pub fn read(file: impl Read + Seek, length: u64, thread: Thread) -> io::Result<Self> {
        let mut lines = Backwards::new(file, 0..length, [USAGE, INTERRUPTION]);
        let mut is_interrupted = false;
        while let Some(line) = lines.previous(0)? {
            let Some(record) = lines.record::<TextBlock>(&line.span, thread)? else { continue };
            if let Some(turn) = record.turn() {
                return Ok(Self { is_over: turn.is_over || is_interrupted, ..turn });
            }
            is_interrupted |=
                record.into_user_text().is_some_and(|it| it.starts_with(INTERRUPTION));
        }
        Ok(Self::default())
    }
}
