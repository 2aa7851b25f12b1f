//! What a report keeps of a transcript's bulk.

use std::cell::RefCell;
use std::hash::BuildHasher;

use ctxview_transcript::conversation::{AGENT_LIST, Bulk, Excerpts, Keep, Source};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::Value;

/// Commands, thinking and listings whole, the marks of what was read, and excerpts of the rest.
#[derive(Debug, Default)]
pub struct Keeper(RefCell<Reads>);

/// By the id of each call of `Read`.
pub type Reads = FxHashMap<String, Read>;

#[derive(Debug)]
pub struct Read {
    /// The line that it was asked to start at.
    offset: u32,
    pub lines: Vec<Mark>,
}

/// Enough of a line to know it again.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    pub number: u32,
    pub hash: u32,
    pub bytes: u32,
}

impl Keeper {
    pub fn into_reads(self) -> Reads {
        self.0.into_inner()
    }
}

impl Keep for Keeper {
    fn input(&self, call_id: &str, tool: &str, json: &str) -> Value {
        if matches!(tool, "Bash" | "PowerShell") {
            return serde_json::from_str(json).unwrap_or_default();
        }
        let input = Excerpts.input(call_id, tool, json);
        if tool == "Read" {
            let offset = input["offset"].as_u64().and_then(|it| it.try_into().ok()).unwrap_or(1);
            self.0.borrow_mut().insert(call_id.to_owned(), Read { offset, lines: Vec::new() });
        }
        input
    }

    fn text(&self, bulk: Bulk, text: &str) -> String {
        match bulk {
            Bulk::Thinking | Bulk::Injected(Source::SkillList) => return text.to_owned(),
            Bulk::Injected(Source::Reminder(kind)) if kind == AGENT_LIST => return text.to_owned(),
            Bulk::Result { call_id, is_error: false } => {
                if let Some(read) = self.0.borrow_mut().get_mut(call_id) {
                    read.lines = marks(text, read.offset);
                }
            }
            _ => {}
        }
        Excerpts.text(bulk, text)
    }
}

/// The client puts each line's number before it, and may add a reminder that is not of the file.
fn marks(result: &str, offset: u32) -> Vec<Mark> {
    let mark = |number, text: &str, line: &str| Mark {
        number,
        hash: FxBuildHasher.hash_one(text) as u32,
        bytes: line.len() as u32 + 1,
    };
    let numbered = |line: &str| {
        let (number, text) = line.trim_start_matches(' ').split_once(['\t', '→'])?;
        Some(mark(number.parse().ok()?, text, line))
    };
    let marks: Vec<_> = result.lines().filter_map(numbered).collect();
    if !marks.is_empty() {
        return marks;
    }
    (offset..u32::MAX).zip(result.lines()).map(|(number, line)| mark(number, line, line)).collect()
}
