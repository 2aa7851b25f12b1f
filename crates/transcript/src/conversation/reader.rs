//! Turns each record of a transcript into items, and places it in the tree.

use std::borrow::Cow;
use std::rc::Rc;

use ctxview_core::Tokens;
use rustc_hash::FxHashMap;

use super::branch::{Kind, Link, Tree};
use super::queue::Queue;
use super::{About, Call, Compaction, Fork, Item, Outcome, Preamble, Request, Text, attachment};
use crate::author::{self, Sender};
use crate::record::{Block, Content, Record};
use crate::response::{Latest, Relation};
use crate::skim::Raw;
use crate::usage::Usage;

/// Returns the text to keep of a call's result, which its second argument decodes. Errors and the
/// user's answers to a form are always kept whole.
pub type ResultFilter = Rc<dyn Fn(&Call, &dyn Fn() -> String) -> String>;

#[derive(Default)]
pub struct Reader {
    pub(crate) filter: Option<ResultFilter>,
    queue: Queue,
    pub(crate) tree: Tree,
    latest: Latest,
    pub(crate) about: About,
    /// The node of each call that awaits its result, by a hash of its id.
    open_calls: FxHashMap<u64, usize>,
    /// The last snapshot that has tools, and any later one without. A window's first has no tools
    /// yet.
    snapshots: [Vec<u8>; 2],
    /// Each distinct preamble by its hash. Only the one that is used last gets parsed.
    shapes: FxHashMap<u64, Vec<u8>>,
    last_shape: Option<u64>,
    /// The id of the compaction that the file opens with, until its summary has come.
    opening_compaction: Option<String>,
    /// Whether the file is a subagent's own. Its first record of the conversation decides.
    is_subagent: Option<bool>,
}

impl Reader {
    pub fn is_subagent(&self) -> bool {
        self.is_subagent == Some(true)
    }

    /// `usage` is that of a reply.
    pub fn take(&mut self, record: &Record, usage: &Usage) {
        if record.kind.is("user") || record.kind.is("assistant") {
            // In old transcripts a subagent's records could come before the main thread's.
            if self.is_subagent() && !record.is_sidechain {
                *self = Self { filter: self.filter.take(), ..Self::default() };
            }
            self.is_subagent.get_or_insert(record.is_sidechain);
        }
        if record.is_sidechain && self.is_subagent == Some(false) {
            return;
        }
        self.note(record);
        let field = |name| record.whole.field(name);
        let (kind, items) = match (record.kind.quoted(), record.subtype.quoted()) {
            (Some(b"user"), _) => self.user(record),
            (Some(b"assistant"), _) => self.assistant(record, usage),
            (Some(b"attachment"), _) => (Kind::Follower, self.attachment(record)),
            (Some(b"system"), Some(b"compact_boundary")) => self.boundary(record),
            (Some(b"system"), Some(b"local_command")) => {
                (Kind::Step, author::items(&Content::of(field("content")), Sender::ClaudeCode))
            }
            (Some(b"system"), _) => (Kind::Follower, Vec::new()),
            (Some(b"queue-operation"), _) => {
                match self.queue.apply(field("operation"), field("content")) {
                    items if items.is_empty() => return,
                    items => (Kind::Follower, items),
                }
            }
            _ if record.uuid.quoted().is_some() => (Kind::Progress, Vec::new()),
            _ => return,
        };
        let (uuid, is_boundary) = (record.uuid.text(), matches!(kind, Kind::Boundary { .. }));
        let logical = || is_boundary.then(|| field("logicalParentUuid").text())?;
        let parent = record.parent.text().or_else(logical);
        let link = match &parent {
            Some(parent) => Link::After(parent),
            None if record.parent.0 == b"null" && uuid.is_some() && !is_boundary => Link::Root,
            None => Link::Unknown,
        };
        self.tree.add(uuid.as_deref(), link, kind, record.time(), items);
    }

    pub fn preamble(&self) -> Preamble {
        let shape = self.last_shape.and_then(|hash| self.shapes.get(&hash));
        let mut preamble = Preamble::default();
        for json in self.snapshots.iter().chain(shape) {
            preamble.update(Preamble::of(&Raw(json).parse()));
        }
        preamble
    }

    /// Keeps what a record says about the session as a whole.
    fn note(&mut self, record: &Record) {
        let about = &mut self.about;
        let said = [
            (&mut about.session_id, record.session),
            (&mut about.cwd, record.cwd),
            (&mut about.git_branch, record.branch),
        ];
        for (known, said) in said {
            if said.quoted().is_some() && known.as_deref().map(str::as_bytes) != said.quoted() {
                *known = said.text().map(Cow::into_owned).or(known.take());
            }
        }
        if about.first_cwd.is_none() {
            about.first_cwd.clone_from(&about.cwd);
        }
        if record.shape_hash.quoted().is_none() {
            return;
        }
        let hash = record.shape_hash.hash();
        if record.kind.is("api-request-shape") {
            self.shapes.entry(hash).or_insert_with(|| record.whole.field("shape").0.to_vec());
        }
        let is_own = |source: Cow<str>| match self.is_subagent() {
            true => source.starts_with("agent:"),
            false => source.starts_with("repl_main_thread") || source == "sdk",
        };
        if record.query_source.text().is_some_and(is_own) || self.last_shape.is_none() {
            self.last_shape = Some(hash);
        }
    }

    fn user(&mut self, record: &Record) -> (Kind, Vec<Item>) {
        self.latest.note_user_record();
        let (mut sender, mut items) = (Sender::of_record(record), Vec::new());
        for block in record.content.blocks.iter().filter(|block| block.kind.is("tool_result")) {
            items.push(self.outcome(record, block));
            if !author::may_have_users_text(record, block) {
                sender = Sender::ClaudeCode;
            }
        }
        let kind = if items.is_empty() { Kind::Step } else { Kind::Follower };
        items.extend(author::items(&record.content, sender));
        self.queue.drop_repeats(&mut items);
        if let [Item::Summary(summary), ..] = &items[..]
            && let Some(compaction) = self.opening_compaction.take()
        {
            let recorded = record.whole.field("forkedFrom").field("sessionId").text();
            let parent = recorded.as_deref().or_else(|| author::session_named_in(&summary.text));
            let parent = parent.filter(|id| !record.session.is(id)).map(str::to_owned);
            self.about.fork = parent.map(|parent| Fork { parent, compaction });
        }
        (kind, items)
    }

    fn assistant(&mut self, record: &Record, usage: &Usage) -> (Kind, Vec<Item>) {
        // Claude Code writes such a reply itself, for example to report an API error.
        if record.model.is("<synthetic>") {
            return (Kind::Step, Vec::new());
        }
        self.queue.note_reply();
        self.about.model = record.model.text().map(Cow::into_owned).or(self.about.model.take());
        let copied = record.uuid.text().and_then(|uuid| self.tree.response_of(&uuid));
        let response = copied.unwrap_or_else(|| {
            let id = record.message_id.text().map(Cow::into_owned);
            let place = record.block_index.count();
            let relation =
                self.latest.step(id.as_deref().unwrap_or_default(), place, usage.opening());
            self.tree.response(id, relation == Relation::ReusedId)
        });
        let counts = Request { held: usage.held(), output: usage.context().output };
        self.tree.count(response, counts, !usage.passes.is_empty());

        let text = |raw: Raw| Text::from(raw.text().unwrap_or_default());
        let mut items = Vec::from_iter(record.content.text.text().map(|it| Item::Reply(it.into())));
        for block in &record.content.blocks {
            items.push(match block.kind.quoted().unwrap_or_default() {
                b"text" => Item::Reply(text(block.content.text)),
                b"thinking" | b"redacted_thinking" => Item::Thinking(text(block.content.text)),
                kind if kind.ends_with(b"tool_use") => self.call(record, block),
                kind if kind.ends_with(b"tool_result") => self.outcome(record, block),
                _ => continue,
            });
        }
        (Kind::Response(response), items)
    }

    fn call(&mut self, record: &Record, block: &Block) -> Item {
        self.open_calls.insert(block.call.hash(), self.tree.next_index());
        Item::Call(Call {
            id: block.call.string(),
            name: block.name.string(),
            input: block.input.json().into_owned(),
            folder: record.cwd.hash(),
        })
    }

    fn outcome(&mut self, record: &Record, block: &Block) -> Item {
        let (call_id, is_error) = (block.call.string(), block.is_error);
        let siblings =
            self.open_calls.remove(&block.call.hash()).map(|node| self.tree.items_of(node));
        let call = siblings.into_iter().flatten().find_map(|item| match item {
            Item::Call(call) if call.id == call_id => Some(call),
            _ => None,
        });
        let is_optional = |call: &&Call| !is_error && !author::is_form(call);
        let text = match self.filter.as_ref().zip(call.filter(is_optional)) {
            Some((filter, call)) => filter(call, &|| block.content.joined()),
            None => block.content.joined(),
        };
        let answers = call.map_or(Vec::new(), |it| author::answers(record, it, &text, is_error));
        let text = Text { text, media: block.content.media() };
        let decision = || record.permission.field("decision").text().map(|it| it == "reject");
        let is_refused = is_error && decision().unwrap_or_else(|| author::is_refusal(&text.text));
        let references = block.content.blocks.iter().filter(|it| it.kind.is("tool_reference"));
        let loads = references.map(|it| it.name.string()).collect();
        Item::Result(Outcome { call_id, is_error, is_refused, text, answers, loads })
    }

    fn attachment(&mut self, record: &Record) -> Vec<Item> {
        self.queue.note_attachment(record);
        if !record.subtype.is("prompt_snapshot") {
            return attachment::items(record);
        }
        let has_tools = !record.attachment.field("tools").items().is_empty();
        self.snapshots[1] = record.attachment.0.to_vec();
        if has_tools {
            self.snapshots[0] = std::mem::take(&mut self.snapshots[1]);
        }
        Vec::new()
    }

    fn boundary(&mut self, record: &Record) -> (Kind, Vec<Item>) {
        if self.tree.next_index() == 0 {
            self.opening_compaction = Some(record.uuid.string());
        }
        let metadata = record.compact_metadata;
        let find = |uuid: Raw| self.tree.find(&uuid.text()?);
        let segment = |end| find(metadata.field("preservedSegment").field(end));
        let listed = metadata.field("preservedMessages").field("uuids").items();
        let kept = match segment("headUuid").zip(segment("tailUuid")) {
            Some((head, tail)) if listed.is_empty() => (head..=tail).collect(),
            _ => listed.into_iter().filter_map(find).collect(),
        };
        let summarised = metadata.field("messagesSummarized").count().map(|it| it as usize);
        let automatic = !metadata.field("trigger").is("manual");
        let before = metadata.field("preTokens").count().map(Tokens);
        let item = Item::Compaction(Compaction { automatic, before });
        (Kind::Boundary { kept, summarised }, vec![item])
    }
}
