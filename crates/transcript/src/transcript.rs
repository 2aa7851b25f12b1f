//! Reads transcripts. When one has grown, only its new part is read.

use std::cell::RefCell;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ctxview_core::{System, Tokenizer};
use rustc_hash::FxHashMap;

use crate::billing::{Bill, Scanner};
use crate::conversation::{About, Conversation, End, Preamble, Reader, ResultFilter};
use crate::lines::{Line, Lines};
use crate::record::Record;
use crate::usage::LastUsage;

/// This many of the last bytes that were read are compared again, to notice a rewritten file.
const CHECKED: usize = 256;

/// Which parts of a transcript to keep.
#[derive(Debug, Clone, Copy)]
pub struct Parts {
    pub conversation: bool,
    /// For the bill: the tokenizer of each model, by which tool results are estimated.
    pub bill: Option<fn(&str) -> Tokenizer>,
}

impl Parts {
    pub const CONVERSATION: Self = Self { conversation: true, bill: None };
}

/// All that has been read of one file.
pub struct Transcript {
    parts: Parts,
    reader: Reader,
    scanner: Scanner,
    usage: LastUsage,
    /// How many lines were records.
    pub records: usize,
    /// How many lines were damaged or over 64 MB. A last line that is still being written is not
    /// one.
    pub unreadable: usize,
    /// The number of bytes that have been read, and a copy of the last [`CHECKED`] of them.
    length: u64,
    ending: Vec<u8>,
}

impl Transcript {
    pub fn read(source: impl Read, parts: Parts) -> io::Result<Self> {
        let mut transcript = Self::empty(parts);
        transcript.read_more(source)?;
        Ok(transcript)
    }

    fn empty(parts: Parts) -> Self {
        let (reader, scanner, usage, ending) = Default::default();
        Self { parts, reader, scanner, usage, records: 0, unreadable: 0, length: 0, ending }
    }

    fn read_more(&mut self, source: impl Read) -> io::Result<()> {
        let (mut lines, start) = (Lines::new(source), self.length);
        while let Some(line) = lines.next_line()? {
            let is_last = matches!(line, Line::Last([b'{', ..]));
            match line.bytes().and_then(|bytes| Record::each(bytes, |record| self.take(record))) {
                Some(()) => self.records += 1,
                None if is_last => break,
                None => self.unreadable += 1,
            }
            self.length = start + lines.position;
        }
        Ok(())
    }

    fn take(&mut self, record: &Record) -> Option<()> {
        let usage = self.usage.of(record);
        if self.parts.conversation {
            self.reader.take(record, usage.unwrap_or(&Default::default()));
        }
        let usage = usage?;
        self.parts.bill.inspect(|tokenizer| self.scanner.take(record, usage, *tokenizer));
        Some(())
    }

    pub fn conversation(&self, end: End) -> Conversation<'_> {
        Conversation { entries: self.reader.tree.entries(end), about: self.about() }
    }

    /// Whether it has the record with this id.
    pub fn has(&self, uuid: &str) -> bool {
        self.reader.tree.find(uuid).is_some()
    }

    pub fn about(&self) -> &About {
        &self.reader.about
    }

    /// The system prompt and the tools of the last request. Old transcripts record neither.
    pub fn preamble(&self) -> Preamble {
        self.reader.preamble()
    }

    /// Whether the file is a subagent's own.
    pub fn is_subagent(&self) -> bool {
        self.reader.is_subagent()
    }

    pub fn bill(&self) -> Bill {
        self.scanner.finish(self.scanner.bill.clone())
    }

    /// What to call the session. It is neither masked nor shortened.
    pub fn title(&self) -> Option<String> {
        self.scanner.title()
    }

    pub fn into_bill(mut self) -> Bill {
        let bill = std::mem::take(&mut self.scanner.bill);
        self.scanner.finish(bill)
    }

    fn ending_in(&self, system: &dyn System, path: &Path) -> io::Result<Vec<u8>> {
        let (start, mut ending) = (self.length.saturating_sub(CHECKED as u64), Vec::new());
        system.open(path, start)?.take(self.length - start).read_to_end(&mut ending)?;
        Ok(ending)
    }
}

/// The transcripts that have been read. Asking for one again reads only what has been added to it.
#[derive(Default)]
pub struct Transcripts {
    read: RefCell<FxHashMap<PathBuf, Rc<Transcript>>>,
    filter: Option<ResultFilter>,
}

impl Transcripts {
    /// Tool results are most of a transcript, so a command that runs once keeps only those it needs.
    pub fn filtered(filter: Option<ResultFilter>) -> Self {
        Self { filter, ..Self::default() }
    }

    /// Returns an error that names the file and the cause.
    pub fn get(
        &self,
        system: &dyn System,
        path: &Path,
        parts: Parts,
    ) -> io::Result<Rc<Transcript>> {
        let named = |error: io::Error| {
            io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()))
        };
        let transcript = self.refreshed(system, path, parts).map_err(named)?;
        self.read.borrow_mut().insert(path.to_owned(), Rc::clone(&transcript));
        if transcript.records == 0 && transcript.unreadable > 0 {
            let name = path.display();
            let message = format!(
                "{name} is not a Claude Code transcript; those are the .jsonl files in ~/.claude/projects"
            );
            return Err(io::Error::new(io::ErrorKind::InvalidData, message));
        }
        Ok(transcript)
    }

    fn refreshed(
        &self,
        system: &dyn System,
        path: &Path,
        mut parts: Parts,
    ) -> io::Result<Rc<Transcript>> {
        let mut transcript = None;
        if let Some(known) = self.read.borrow_mut().remove(path) {
            let had = known.parts;
            let is_enough = had.conversation >= parts.conversation
                && had.bill.is_some() >= parts.bill.is_some();
            parts = Parts {
                conversation: had.conversation || parts.conversation,
                bill: had.bill.or(parts.bill),
            };
            match Rc::try_unwrap(known) {
                // The caller is still using it, so it was read a moment ago.
                Err(in_use) if is_enough => return Ok(in_use),
                Ok(known) if is_enough && known.ending_in(system, path)? == known.ending => {
                    transcript = Some(known)
                }
                _ => {}
            }
        }
        let mut transcript = transcript.unwrap_or_else(|| Transcript::empty(parts));
        transcript.reader.filter.clone_from(&self.filter);
        transcript.read_more(system.open(path, transcript.length)?)?;
        transcript.ending = transcript.ending_in(system, path)?;
        Ok(Rc::new(transcript))
    }
}
