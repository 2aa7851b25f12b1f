//! A session's transcript as the gauge sees it: perhaps missing, and a little behind.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, Instant, UNIX_EPOCH};

use ctxview_meter::gauge::{Stamp, made_any};
use ctxview_transcript::tail::{Opening, Stretch, Tail, Thread, Turn};

use crate::platform::files;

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
        Some(Self { path, thread, stamp: stamp_of(&file) })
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
        files::has_any(file, &[text])
    }

    /// The first request from `start` on.
    pub fn opening(&self, start: u64) -> Option<Opening> {
        Opening::read(self.open().ok()?, start, self.thread).ok()?
    }

    pub fn turn(&self) -> io::Result<Turn> {
        Turn::read(self.open()?, self.len(), self.thread)
    }

    pub fn tail(&self) -> io::Result<Tail> {
        self.tail_before(self.len())
    }

    pub fn tail_before(&self, end: u64) -> io::Result<Tail> {
        Tail::read(self.open()?, end, self.thread)
    }
}

pub fn stamp_of(file: &Metadata) -> Stamp {
    let changed = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Stamp(file.len(), changed.map_or(0, |since| since.as_nanos() as u64))
}

/// Returns once the reply that made one of these calls has landed, or after a short while.
pub fn wait_for_calls(path: &Path, thread: Thread, calls: &[&str]) {
    wait_until(path, thread, |tail| made_any(tail, calls));
}

/// Returns once a reply that calls nothing has landed, or after a short while.
pub fn wait_for_turns_end(path: &Path) {
    wait_until(path, Thread::Main, |tail| {
        tail.newest_reply().is_some_and(|it| it.calls.is_empty())
    });
}

fn wait_until(path: &Path, thread: Thread, holds: impl Fn(&Tail) -> bool) {
    let (deadline, mut looked_at) = (Instant::now() + LONGEST_WAIT, None);
    loop {
        let changed = Transcript::at(path, thread)
            .filter(|now| looked_at.replace(now.stamp) != Some(now.stamp));
        let tail = changed.and_then(|transcript| transcript.tail().ok());
        if tail.is_some_and(|tail| holds(&tail)) || Instant::now() + POLL > deadline {
            return;
        }
        std::thread::sleep(POLL);
    }
}
