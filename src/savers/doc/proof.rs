//! Whether an agent still has an earlier answer. Having printed it proves nothing: the answer may
//! have gone into a pipe or been cut, and a compaction or a rewind may have dropped it since. So it
//! must be found whole in a tool result on the branch of the transcript that this call is on.

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use ctxview_transcript::lines::Lines;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value;

use super::caller::Caller;
use crate::env::Env;
use crate::state::reads::Read;

/// The transcript lags by about 100 ms.
const LAG: Duration = Duration::from_millis(400);
/// A command that runs in the background has no open call, and gets the text after this long.
const PATIENCE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(20);

impl Caller {
    pub fn transcript_length(&self) -> u64 {
        self.transcript.as_ref().and_then(|path| path.metadata().ok()).map_or(0, |file| file.len())
    }

    /// Drops the reads that the agent cannot be shown to have.
    pub fn keep_held(&self, reads: &mut Vec<Read>, env: &Env) {
        // A script that names a session itself has no client to lose anything behind its back.
        let is_scripted = !env.is_on("CLAUDECODE");
        let length = self.transcript_length();
        if reads.is_empty() || is_scripted && reads.iter().all(|it| it.receipt.offset == length) {
            return;
        }
        let (start, mut patience, mut held) = (Instant::now(), PATIENCE, FxHashSet::default());
        while let Some(Ok(tree)) = self.transcript.as_ref().map(|path| Tree::read(path, reads)) {
            if let Some(call) = tree.open_call(self.tool_use_id.as_deref()) {
                held = tree.answers_before(call);
                // With no id to go by, the open call may still be the one that made the last read.
                if self.tool_use_id.is_some() || held.contains(&(reads.len() - 1)) {
                    break;
                }
                patience = patience.min(start.elapsed() + LAG);
            }
            if is_scripted || start.elapsed() > patience {
                break;
            }
            thread::sleep(POLL);
        }
        let mut indexes = 0..;
        reads.retain(|_| indexes.next().is_some_and(|index| held.contains(&index)));
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    uuid: String,
    parent_uuid: Option<String>,
    subtype: Option<String>,
    #[serde(default)]
    message: Value,
}

struct Call {
    id: String,
    record: String,
}

/// The records since the earliest read, or since the last compaction.
#[derive(Default)]
struct Tree {
    parents: FxHashMap<String, Option<String>>,
    /// Calls that have no result yet, since the last prompt.
    open: Vec<Call>,
    /// The index of a read, and the record whose call it answered.
    answers: Vec<(usize, String)>,
}

impl Tree {
    fn read(path: &Path, reads: &[Read]) -> io::Result<Self> {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(reads.iter().map(|it| it.receipt.offset).min().unwrap_or(0)))?;
        let (mut tree, mut lines) = (Self::default(), Lines::new(file));
        while let Some(line) = lines.next_line()? {
            if let Some(Ok(record)) = line.bytes().map(serde_json::from_slice) {
                tree.add(record, reads);
            }
        }
        Ok(tree)
    }

    fn add(&mut self, record: Record, reads: &[Read]) {
        // A microcompaction empties old results and leaves their records as they were.
        if record.subtype.is_some_and(|subtype| subtype.ends_with("compact_boundary")) {
            *self = Self::default();
        }
        if record.message["content"].is_string() {
            self.open.clear();
        }
        for block in record.message["content"].as_array().into_iter().flatten() {
            if let Some(id) = block["id"].as_str().filter(|_| block["name"] == "Bash") {
                self.open.push(Call { id: id.to_owned(), record: record.uuid.clone() });
            } else if block["type"] == "tool_result" {
                self.open.retain(|call| block["tool_use_id"] != call.id);
                let content = &block["content"];
                let result = content.as_str().or(content[0]["text"].as_str()).unwrap_or_default();
                let found = (0..reads.len()).filter(|index| reads[*index].receipt.is_in(result));
                // Parallel results each hang from their own call, and the branch may pass them by.
                self.answers.extend(found.filter_map(|at| Some((at, record.parent_uuid.clone()?))));
            }
        }
        self.parents.insert(record.uuid, record.parent_uuid);
    }

    /// This call, once it has landed. Until then a rewind might not show.
    fn open_call(&self, id: Option<&str>) -> Option<&Call> {
        self.open.iter().rfind(|call| id.is_none_or(|id| call.id == id))
    }

    fn answers_before(&self, call: &Call) -> FxHashSet<usize> {
        let branch =
            std::iter::successors(Some(&call.record), |it| self.parents.get(*it)?.as_ref());
        let branch: FxHashSet<&String> = branch.take(self.parents.len() + 1).collect();
        let on_branch = self.answers.iter().filter(|(_, record)| branch.contains(record));
        on_branch.map(|(index, _)| *index).collect()
    }
}
