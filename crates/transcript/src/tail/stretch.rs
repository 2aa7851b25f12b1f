//! The main thread's ups and downs over a stretch of a transcript.

use std::io::{self, Read, Seek};
use std::ops::Range;

use ctxview_core::Tokens;

use super::Thread;
use super::backwards::Backwards;
use super::record::{BOUNDARY, CallBlock, USAGE};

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
            let Some(record) = lines.record::<CallBlock>(&line.span, Thread::Main)? else {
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
