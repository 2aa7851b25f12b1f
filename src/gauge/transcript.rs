//! A session's transcript as the gauge sees it: perhaps missing, and a little behind.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, Instant};

use ctxview_core::schedule::Id;
use ctxview_transcript::tail::{Last, Stretch, Tail, Thread};

use super::memory::Stamp;
use crate::state::fingerprint;

/// The client writes about 100 ms after the fact.
const LONGEST_WAIT: Duration = Duration::from_millis(250);
const POLL: Duration = Duration::from_millis(5);

#[derive(Debug, Clone, Copy)]
pub struct Transcript<'a> {
    pub path: &'a Path,
    pub thread: Thread,
    pub stamp: Stamp,
}

impl<'a> Transcript<'a> {
    /// `None` for anything but a regular file: opening a pipe could wait for ever.
    pub fn at(path: &'a Path, thread: Thread) -> Option<Self> {
        let file = path.metadata().ok().filter(|file| file.is_file())?;
        Some(Self { path, thread, stamp: Stamp::of(&file) })
    }

    pub fn len(&self) -> u64 {
        self.stamp.0
    }

    pub fn open(&self) -> io::Result<File> {
        File::open(self.path)
    }

    /// What has been added since `start`, and where to go on from next time.
    pub fn stretch_from(&self, start: u64) -> io::Result<(Stretch, u64)> {
        let start = if start > self.len() { 0 } else { start };
        if start == self.len() {
            return Ok((Stretch::default(), start));
        }
        let (mut file, mut last) = (self.open()?, [0]);
        let stretch = Stretch::read(&mut file, start..self.len())?;
        file.seek(SeekFrom::Start(self.len() - 1))?;
        file.read_exact(&mut last)?;
        // A half-written last line is read again, but no compaction is.
        Ok((
            stretch,
            if last == *b"\n" { self.len() } else { stretch.compacted_at.unwrap_or(start) },
        ))
    }

    /// Whether a text is in the last megabyte.
    pub fn ends_near(&self, text: &str) -> io::Result<bool> {
        let mut file = self.open()?;
        file.seek(SeekFrom::Start(self.len().saturating_sub(1 << 20)))?;
        crate::search::has_any(file, &[text])
    }

    pub fn tail(&self) -> io::Result<Tail> {
        Tail::read(self.open()?, self.len(), self.thread)
    }
}

/// Returns once the reply that made one of these calls has landed, or after a short while.
pub fn wait_for_calls(path: &Path, thread: Thread, calls: &[&str]) {
    let (deadline, mut looked_at) = (Instant::now() + LONGEST_WAIT, None);
    loop {
        let changed = Transcript::at(path, thread)
            .filter(|now| looked_at.replace(now.stamp) != Some(now.stamp));
        let tail = changed.and_then(|transcript| transcript.tail().ok());
        if tail.is_some_and(|tail| made_any(&tail, calls)) || Instant::now() + POLL > deadline {
            return;
        }
        std::thread::sleep(POLL);
    }
}

pub fn made_any(tail: &Tail, calls: &[&str]) -> bool {
    tail.newest_reply()
        .is_some_and(|reply| reply.calls.iter().any(|call| calls.contains(&call.as_str())))
}

/// Names the last reply or compaction. It stays the same while further lines of a reply land.
pub fn last_id(tail: &Tail) -> Id {
    match (tail.newest_reply(), &tail.last) {
        (Some(reply), _) if !reply.id.is_empty() => fingerprint(reply.id.as_bytes()) ^ reply.held.0,
        (Some(reply), _) => fingerprint(&tail.offset.to_le_bytes()) ^ reply.held.0,
        (None, Last::Nothing) => 0,
        (None, _) => fingerprint(&tail.offset.to_le_bytes()),
    }
}

/// The same, but a switch of model changes it too.
pub fn state_id(tail: &Tail) -> Id {
    last_id(tail) ^ tail.switched_to.as_ref().map_or(0, |name| fingerprint(name.as_bytes()))
}
