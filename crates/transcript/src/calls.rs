//! What earlier results had in them, as far as a call that is still running can rely on them.

use std::io::{self, Read};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value;

use crate::lines::{Lines, parse};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    uuid: String,
    parent_uuid: Option<String>,
    subtype: Option<String>,
    #[serde(default)]
    message: Value,
}

/// The records of a stretch of a transcript, since its last compaction.
#[derive(Debug, Default)]
pub struct Calls<T> {
    parents: FxHashMap<String, Option<String>>,
    /// The id and the record of each call that has no result yet, since the last prompt.
    open: Vec<(String, String)>,
    /// What a result had, and the record whose call it answered.
    found: Vec<(T, String)>,
}

impl<T: Copy + Default> Calls<T> {
    /// Follows the calls of `tools`. `find` is given the text of every result.
    pub fn read(
        source: impl Read,
        tools: &[&str],
        find: impl Fn(&str) -> Vec<T>,
    ) -> io::Result<Self> {
        let (mut calls, mut lines) = (Self::default(), Lines::new(source));
        while let Some(line) = lines.next_line()? {
            if let Some(record) = line.bytes().and_then(parse) {
                calls.add(record, tools, &find);
            }
        }
        Ok(calls)
    }

    fn add(&mut self, record: Record, tools: &[&str], find: impl Fn(&str) -> Vec<T>) {
        // A microcompaction empties old results and leaves their records as they were.
        if record.subtype.is_some_and(|subtype| subtype.ends_with("compact_boundary")) {
            *self = Self::default();
        }
        if record.message["content"].is_string() {
            self.open.clear();
        }
        for block in record.message["content"].as_array().into_iter().flatten() {
            if let Some(id) =
                block["id"].as_str().filter(|_| tools.iter().any(|it| block["name"] == *it))
            {
                self.open.push((id.to_owned(), record.uuid.clone()));
            } else if block["type"] == "tool_result" {
                self.open.retain(|(id, _)| block["tool_use_id"] != *id);
                let content = &block["content"];
                let found =
                    find(content.as_str().or(content[0]["text"].as_str()).unwrap_or_default());
                // Parallel results each hang from their own call, and the branch may pass them by.
                self.found.extend(
                    found.into_iter().filter_map(|it| Some((it, record.parent_uuid.clone()?))),
                );
            }
        }
        self.parents.insert(record.uuid, record.parent_uuid);
    }

    /// What was found on the branch of this open call, or of the last one. `None` until the call has
    /// landed, since a rewind might not show before then.
    pub fn found_before(&self, call: Option<&str>) -> Option<Vec<T>> {
        let (_, record) = self.open.iter().rfind(|(id, _)| call.is_none_or(|call| call == id))?;
        let branch = std::iter::successors(Some(record), |it| self.parents.get(*it)?.as_ref());
        let branch: FxHashSet<&String> = branch.take(self.parents.len() + 1).collect();
        Some(self.found.iter().filter(|(_, at)| branch.contains(at)).map(|(it, _)| *it).collect())
    }
}
