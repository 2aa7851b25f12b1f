//! A transcript's lines from last to first, in a fixed amount of memory however long they are.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use memchr::memmem::Finder;
use serde::de::DeserializeOwned;

use super::Thread;
use super::record::{Block, Record};
use crate::LINE_LIMIT;
use crate::lines::{parse, trim};

/// Small, because the wanted record is nearly always close, and every page touched costs a fault.
const CHUNK: usize = 16 << 10;
/// Chunks overlap by this much, so that no marker is split between two.
const OVERLAP: usize = 64;
/// A longer line is parsed straight from the file.
const LONGEST_IN_MEMORY: u64 = 256 << 10;

/// Where a line is, and which of the markers it has.
#[derive(Debug, Clone)]
pub(crate) struct Found<const N: usize> {
    pub span: Range<u64>,
    pub has: [bool; N],
}

pub(crate) struct Backwards<F, const N: usize> {
    file: F,
    markers: [Finder<'static>; N],
    chunk: Vec<u8>,
    chunk_start: u64,
    /// What has not been handed out yet.
    unread: Range<u64>,
}

impl<F: Read + Seek, const N: usize> Backwards<F, N> {
    pub fn new(file: F, span: Range<u64>, markers: [&str; N]) -> Self {
        Self {
            file,
            markers: markers.map(|marker| Finder::new(marker).into_owned()),
            chunk: Vec::new(),
            chunk_start: span.end,
            unread: span,
        }
    }

    /// The nearest earlier line that has a marker, unless it ends before `floor`.
    pub fn previous(&mut self, floor: u64) -> io::Result<Option<Found<N>>> {
        while self.unread.end > self.unread.start.max(floor) {
            let line = self.previous_line()?;
            if line.has.contains(&true) && line.span.end - line.span.start <= LINE_LIMIT as u64 {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    fn previous_line(&mut self) -> io::Result<Found<N>> {
        let (end, mut has) = (self.unread.end, [false; N]);
        let mut cursor = end;
        loop {
            if cursor <= self.chunk_start {
                self.load(cursor, end)?;
            }
            let offset =
                |position: u64| (position - self.chunk_start).min(self.chunk.len() as u64) as usize;
            let line_break = memchr::memrchr(b'\n', &self.chunk[..offset(cursor)]);
            let from = line_break.map_or(0, |at| at + 1);
            let part = &self.chunk[from..offset(end)];
            for (has, marker) in has.iter_mut().zip(&self.markers) {
                *has = *has || marker.find(part).is_some();
            }
            cursor = self.chunk_start + from as u64;
            if line_break.is_some() || cursor == self.unread.start {
                self.unread.end = cursor - u64::from(line_break.is_some());
                return Ok(Found { span: cursor..end, has });
            }
        }
    }

    fn load(&mut self, cursor: u64, line_end: u64) -> io::Result<()> {
        self.chunk_start = cursor.saturating_sub(CHUNK as u64).max(self.unread.start);
        let end = line_end.min(cursor + OVERLAP as u64);
        self.chunk.resize((end - self.chunk_start) as usize, 0);
        self.file.seek(SeekFrom::Start(self.chunk_start))?;
        self.file.read_exact(&mut self.chunk)
    }

    /// The line as a record of this thread.
    pub fn record<B: Block>(
        &mut self,
        span: &Range<u64>,
        thread: Thread,
    ) -> io::Result<Option<Record<B>>> {
        Ok(self.parse::<Record<B>>(span)?.filter(|record| record.is_of(thread)))
    }

    /// The line as JSON. `None` if it is damaged or half written.
    pub fn parse<T: DeserializeOwned>(&mut self, span: &Range<u64>) -> io::Result<Option<T>> {
        let length = span.end - span.start;
        let in_chunk = span
            .start
            .checked_sub(self.chunk_start)
            .and_then(|from| self.chunk.get(from as usize..(from + length) as usize));
        if let Some(line) = in_chunk {
            return Ok(whole_or_last(line));
        }
        self.file.seek(SeekFrom::Start(span.start))?;
        let mut source = self.file.by_ref().take(length);
        let mut start = Vec::with_capacity(length.min(LONGEST_IN_MEMORY) as usize);
        source.by_ref().take(LONGEST_IN_MEMORY).read_to_end(&mut start)?;
        if length <= LONGEST_IN_MEMORY {
            return Ok(whole_or_last(&start));
        }
        let start = start.strip_prefix(crate::lines::BOM).unwrap_or(&start);
        match serde_json::from_reader(BufReader::new(start.chain(source))) {
            // Only a whole line can be made well formed.
            Err(error) if error.is_syntax() => {
                let mut line = vec![0; length as usize];
                self.file.seek(SeekFrom::Start(span.start))?;
                self.file.read_exact(&mut line)?;
                Ok(whole_or_last(&line))
            }
            parsed => Ok(parsed.ok()),
        }
    }
}

/// A client that was killed leaves a record torn, and the next one then follows on the same line.
fn whole_or_last<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    let line = trim(line);
    parse(line).or_else(|| {
        let (before, last) = line.split_at(last_object(line)?);
        // The end of a line that is still being written may be the end of one of its values.
        (!before.ends_with(b":") || last.starts_with(br#"{"parentUuid""#)).then(|| parse(last))?
    })
}

/// Where the object starts that a text ends with.
fn last_object(text: &[u8]) -> Option<usize> {
    let (mut depth, mut in_string) = (0, false);
    let is_escaped =
        |at: usize| text[..at].iter().rev().take_while(|it| **it == b'\\').count() % 2 == 1;
    text.ends_with(b"}").then_some(())?;
    (0..text.len()).rev().find(|&at| {
        match text[at] {
            b'"' if !is_escaped(at) => in_string = !in_string,
            b'}' if !in_string => depth += 1,
            b'{' if !in_string => depth -= 1,
            _ => {}
        }
        depth == 0
    })
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ctxview_testing::seeded(64))]

        #[test]
        fn every_marked_line_is_found_wherever_the_chunks_fall(
            lines in prop::collection::vec((any::<bool>(), 0..3 * CHUNK, prop_oneof![0..9usize, CHUNK - 12..CHUNK + 3]), 0..6),
            ends_in_a_break: bool,
        ) {
            let line = |(marked, before, after): &(bool, usize, usize)| {
                format!("\"{}{}{}\"", "a".repeat(*before), if *marked { "marker" } else { "" }, "z".repeat(*after))
            };
            let text = lines.iter().map(line).collect::<Vec<_>>().join("\n") + if ends_in_a_break { "\n" } else { "" };
            let mut backwards = Backwards::new(Cursor::new(&text), 0..text.len() as u64, ["marker"]);
            let mut found = Vec::new();
            while let Some(line) = backwards.previous(0).unwrap() {
                found.push(format!("{:?}", backwards.parse::<String>(&line.span).unwrap().unwrap()));
            }
            prop_assert_eq!(found, text.lines().rev().filter(|line| line.contains("marker")).collect::<Vec<_>>());
        }
    }
}
