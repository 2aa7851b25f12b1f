//! Reads a transcript from first line to last, and keeps what was billed.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::io::{self, Read};
use std::sync::Arc;

use ctxview_core::{Tokenizer, Tokens};
use jiff::Timestamp;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::names::{Names, UNKNOWN};
use super::passes::passes;
use super::record::Record;
use super::skim::{Raw, Skim};
use super::{Bill, Compaction, Request, Role, Thread, ToolResult, weigh};
use crate::lines::{Line, Lines};
use crate::response::{Latest, Seam};
use crate::usage::Usage;

/// `tokenizer` gives a model's tokenizer, for the estimates of tool results.
pub fn scan(source: impl Read, tokenizer: fn(&str) -> Tokenizer) -> io::Result<Bill> {
    let mut scanner = Scanner::default();
    let mut lines = Lines::new(source);
    while let Some(line) = lines.next_line()? {
        let read = line.bytes().and_then(|bytes| scanner.line(bytes, tokenizer));
        let being_written = matches!(line, Line::Last([b'{', ..]));
        scanner.bill.damaged_lines += u64::from(read.is_none() && !being_written);
    }
    for request in &mut scanner.bill.requests {
        let billed = request.passes.iter().filter(|pass| !pass.charges.is_empty());
        if billed.clone().count() < request.passes.len() {
            request.passes = billed.cloned().collect();
        }
    }
    Ok(scanner.bill)
}

#[derive(Debug, Default)]
struct Scanner {
    bill: Bill,
    names: Names,
    tokenizers: FxHashMap<Arc<str>, Tokenizer>,
    /// Calls that await their result: the request that made each, and the tool.
    calls: FxHashMap<u64, (usize, Arc<str>)>,
    latest: Latest,
    /// The request of the latest response, once one of its lines has had usage.
    current: Option<usize>,
    /// The last `usage` as it was written and as it was read. A response's lines mostly repeat it.
    last_usage: (Vec<u8>, Usage),
    prompted: bool,
    /// The model that the client last sent a request of its own to.
    client_model: Option<Arc<str>>,
}

impl Scanner {
    fn line(&mut self, bytes: &[u8], tokenizer: fn(&str) -> Tokenizer) -> Option<()> {
        let mut skim = Skim::new(bytes);
        while skim.peek().is_some() {
            let record = Record::read(&mut skim)?;
            self.bill.began = self.bill.began.or_else(|| time(record.timestamp));
            if self.bill.folder.is_none() {
                self.bill.folder = record.cwd.text().map(Cow::into_owned);
            }
            match (record.kind.quoted(), record.subtype.quoted()) {
                (Some(b"assistant"), _) => self.reply(&record)?,
                (Some(b"user"), _) => self.user(&record, tokenizer),
                (Some(b"system"), Some(b"compact_boundary")) => self.compaction(&record),
                (Some(b"attachment"), Some(b"model_call")) => self.client_call(&record)?,
                _ => {}
            }
        }
        Some(())
    }

    fn reply(&mut self, record: &Record<'_>) -> Option<()> {
        if record.model.is("<synthetic>") {
            return Some(());
        }
        let model = self.names.of(record.model);
        let Some(index) = self.request(record, record.usage, model)? else {
            return Some(());
        };
        if !record.is_sidechain {
            self.bill.requests[index].follows_prompt |= std::mem::take(&mut self.prompted);
        }
        for block in record.content.blocks.iter().filter(|block| block.kind.is("tool_use")) {
            let tool = self.names.of(block.name);
            self.calls.insert(hash(block.call), (index, tool));
        }
        Some(())
    }

    fn client_call(&mut self, record: &Record<'_>) -> Option<()> {
        if record.sent != Raw::default() {
            self.client_model = Some(self.names.of(record.sent.field("model")));
        }
        let model = self.client_model.clone().unwrap_or_else(|| UNKNOWN.into());
        self.request(record, record.came.field("usage"), model).map(drop)
    }

    /// Notes a request. The outer `None` is a damaged `usage`, the inner one nothing billed.
    fn request(
        &mut self,
        record: &Record<'_>,
        usage: Raw<'_>,
        model: Arc<str>,
    ) -> Option<Option<usize>> {
        let id = identity(record, usage);
        let is_repeated = self.last_usage.0 == usage.0;
        if !is_repeated {
            self.last_usage.1 = match usage.0 {
                b"" | b"null" => Usage::default(),
                written => serde_json::from_slice(written).ok()?,
            };
            usage.0.clone_into(&mut self.last_usage.0);
        }
        let opening = self.last_usage.1.opening();
        if self.latest.step(&id, record.block_index.count(), opening) != Seam::SameResponse {
            self.current = None;
        }
        if is_repeated && self.current.is_some() {
            return Some(self.current);
        }
        let passes = passes(&self.last_usage.1, model, &mut self.names);
        match self.current {
            _ if passes.iter().all(|pass| pass.charges.is_empty()) => {}
            Some(index) => self.bill.requests[index].absorb_passes(&passes),
            None => {
                let (time, thread) = (time(record.timestamp), self.thread(record));
                let (id, results) = (id.into(), Box::default());
                let request = Request { id, time, thread, follows_prompt: false, passes, results };
                self.current = Some(self.bill.requests.len());
                self.bill.requests.push(request);
            }
        }
        Some(self.current)
    }

    fn user(&mut self, record: &Record<'_>, tokenizer: fn(&str) -> Tokenizer) {
        self.latest.answer();
        let mut is_prompt = !record.is_sidechain && !record.is_injected;
        for block in record.content.blocks.iter().filter(|block| block.kind.is("tool_result")) {
            is_prompt = false;
            let call = hash(block.call);
            let Some((index, tool)) = self.calls.remove(&call) else { continue };
            let request = &mut self.bill.requests[index];
            let model = Arc::clone(&request.context().model);
            let tokenizer = self.tokenizers.entry(model).or_insert_with_key(|id| tokenizer(id));
            let tokens = weigh::content(&block.content, *tokenizer);
            let web_searches = match &*tool {
                "WebSearch" => record.tool_use_result.field("searchCount").count().unwrap_or(0),
                _ => 0,
            };
            request.add_result(ToolResult { call, tool, tokens, web_searches });
        }
        self.prompted |= is_prompt;
    }

    fn compaction(&mut self, record: &Record<'_>) {
        let compaction = Compaction {
            id: identity(record, record.compact_metadata).into(),
            time: time(record.timestamp),
            thread: self.thread(record),
            automatic: record.compact_metadata.field("trigger").is("auto"),
            before: record.compact_metadata.field("preTokens").count().map(Tokens),
        };
        self.bill.compactions.push(compaction);
    }

    fn thread(&mut self, record: &Record<'_>) -> u32 {
        let session = record.request_session.text().or_else(|| record.session.text());
        let compacts = record.agent.quoted().is_some_and(|id| id.starts_with(b"acompact-"));
        let role = match record.is_sidechain {
            _ if compacts || record.subtype.is("model_call") => Role::Client,
            true => Role::Subagent,
            false => Role::Main,
        };
        let threads = &mut self.bill.threads;
        let is_it = |it: &Thread| it.role == role && it.session.as_deref() == session.as_deref();
        // Only the latest are searched, so that many sessions in one file stay quick to read.
        let back = threads.iter().rev().take(8).position(is_it).unwrap_or_else(|| {
            threads.push(Thread { session: session.map(Cow::into_owned), role });
            0
        });
        (threads.len() - 1 - back) as u32
    }
}

/// What a record's copies have in common. Without any id, that is its time and its figures.
fn identity<'a>(record: &Record<'a>, figures: Raw<'_>) -> Cow<'a, str> {
    let named = [record.message_id, record.request_id, record.uuid].into_iter().find_map(Raw::text);
    named.unwrap_or_else(|| {
        format!("{:016x}", FxBuildHasher.hash_one([record.timestamp.0, figures.0])).into()
    })
}

fn time(written: Raw<'_>) -> Option<Timestamp> {
    written.text()?.parse().ok()
}

fn hash(id: Raw<'_>) -> u64 {
    FxBuildHasher.hash_one(id.0)
}
