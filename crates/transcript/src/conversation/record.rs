//! One line of a transcript, and what it adds to the conversation.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::attachment::{self, Rendered};
use super::branch::{Link, Role, Tree};
use super::keep::Sieve;
use super::message::{Author, Content, Message};
use super::queue::Queue;
use super::{About, Compaction, Conversation, Item, Preamble, Request};
use crate::lines::well_formed;
use crate::response::{Latest, Seam};
use crate::tail::Thread;
use crate::usage::or_default;

/// The model of a reply that the client wrote itself, such as an API error.
const SYNTHETIC: &str = "<synthetic>";

/// A string that is borrowed from the line where it can be.
#[derive(Deserialize)]
struct Str<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Record<'a> {
    #[serde(rename = "type")]
    kind: Str<'a>,
    subtype: Option<Str<'a>>,
    operation: Option<Str<'a>>,
    uuid: Option<Str<'a>>,
    parent_uuid: Option<Str<'a>>,
    logical_parent_uuid: Option<Str<'a>>,
    timestamp: Option<Str<'a>>,
    #[serde(default, deserialize_with = "or_default")]
    is_sidechain: bool,
    #[serde(default, deserialize_with = "or_default")]
    is_meta: bool,
    #[serde(default, deserialize_with = "or_default")]
    is_compact_summary: bool,
    #[serde(default)]
    origin: Value,
    api_block_index: Option<u64>,
    #[serde(default, deserialize_with = "Message::if_object")]
    message: Message<'a>,
    content: Option<&'a RawValue>,
    attachment: Option<&'a RawValue>,
    rendered: Option<&'a RawValue>,
    #[serde(default)]
    compact_metadata: Value,

    session_id: Option<Str<'a>>,
    cwd: Option<Str<'a>>,
    git_branch: Option<Str<'a>>,
    ai_title: Option<Str<'a>>,
    custom_title: Option<Str<'a>>,

    query_source: Option<Str<'a>>,
    shape_hash: Option<Str<'a>>,
    shape: Option<&'a RawValue>,
}

#[derive(Default)]
pub(super) struct Reader<'k> {
    sieve: Sieve<'k>,
    is_of_subagent: bool,
    queue: Queue,
    tree: Tree,
    latest: Latest,
    about: About,
    named_by_user: Option<String>,
    snapshot: Preamble,
    /// Each distinct preamble by its hash, unparsed until one is known to be the last.
    shapes: FxHashMap<String, Box<RawValue>>,
    last_shape: Option<String>,
}

impl<'k> Reader<'k> {
    pub fn new(sieve: Sieve<'k>, thread: Thread) -> Self {
        Self { sieve, is_of_subagent: thread == Thread::Subagent, ..Self::default() }
    }

    pub fn take(&mut self, line: &[u8]) -> serde_json::Result<()> {
        let line = well_formed(line);
        let mut record: Record = serde_json::from_str(&line)?;
        if record.is_sidechain && !self.is_of_subagent {
            return Ok(());
        }
        self.note(&record);
        let message = std::mem::take(&mut record.message);
        let (role, items) = match (&*record.kind.0, text(&record.subtype)) {
            ("user", _) => self.user(&record, message),
            ("assistant", _) => self.assistant(&record, message),
            ("attachment", _) => (Role::Follower, self.attachment(&record)?),
            ("system", Some("compact_boundary")) => self.boundary(&record.compact_metadata),
            ("system", Some("local_command")) => {
                let content: Content = parse(record.content)?;
                (Role::Step, content.of_user(Author::Client, self.sieve))
            }
            ("system", _) => (Role::Follower, Vec::new()),
            ("queue-operation", _) => {
                let operation = text(&record.operation).unwrap_or_default();
                match self.queue.apply(operation, record.content, self.sieve) {
                    items if items.is_empty() => return Ok(()),
                    items => (Role::Follower, items),
                }
            }
            _ if record.uuid.is_some() => (Role::Progress, Vec::new()),
            _ => return Ok(()),
        };
        let link = match text(&record.parent_uuid).or(text(&record.logical_parent_uuid)) {
            Some(parent) => Link::After(parent),
            None if record.uuid.is_none() || matches!(role, Role::Boundary { .. }) => Link::Unknown,
            // A root has a parent of `null`, which serde does not tell from none at all.
            None if line.contains("\"parentUuid\"") => Link::Root,
            None => Link::Unknown,
        };
        let time = text(&record.timestamp).and_then(|time| time.parse().ok());
        self.tree.add(text(&record.uuid), link, role, time, items);
        Ok(())
    }

    pub fn finish(mut self) -> Conversation {
        let shape = self.last_shape.and_then(|hash| self.shapes.remove(&hash));
        if let Ok(shape) = parse::<Value>(shape.as_deref()) {
            self.snapshot.update(Preamble::of(&shape, self.sieve.tokenizer));
        }
        let about = About { title: self.named_by_user.or(self.about.title), ..self.about };
        let entries = self.tree.into_entries();
        Conversation { entries, preamble: self.snapshot, about, ..Conversation::default() }
    }

    /// Keeps what a record says about the session as a whole.
    fn note(&mut self, record: &Record) {
        let about = &mut self.about;
        for (known, said) in [
            (&mut about.session_id, &record.session_id),
            (&mut about.cwd, &record.cwd),
            (&mut about.git_branch, &record.git_branch),
            (&mut about.title, &record.ai_title),
            (&mut self.named_by_user, &record.custom_title),
        ] {
            if let Some(said) = text(said).filter(|said| !said.is_empty()) {
                said.clone_into(known.get_or_insert_default());
            }
        }
        let Some(hash) = text(&record.shape_hash) else { return };
        if let Some(shape) = record.shape {
            self.shapes.entry(hash.to_owned()).or_insert_with(|| shape.to_owned());
        }
        let is_own = |source: &str| match self.is_of_subagent {
            true => source.starts_with("agent:"),
            false => source.starts_with("repl_main_thread") || source == "sdk",
        };
        if text(&record.query_source).is_some_and(is_own) || self.last_shape.is_none() {
            self.last_shape = Some(hash.to_owned());
        }
    }

    fn user(&mut self, record: &Record, message: Message) -> (Role, Vec<Item>) {
        self.latest.answer();
        let author = match record.is_compact_summary {
            true => Author::Compaction,
            false => Author::of(&record.origin, record.is_meta),
        };
        let items = message.content.of_user(author, self.sieve);
        let answers = items.iter().any(|item| matches!(item, Item::Result(_)));
        (if answers { Role::Follower } else { Role::Step }, items)
    }

    fn assistant(&mut self, record: &Record, message: Message) -> (Role, Vec<Item>) {
        if message.model.as_deref() == Some(SYNTHETIC) {
            return (Role::Step, Vec::new());
        }
        self.about.model = message.model.or(self.about.model.take());
        let usage = message.usage.unwrap_or_default();
        let counts = Request { held: usage.held(), output: usage.context().output };
        let copied = text(&record.uuid).and_then(|uuid| self.tree.response_of(uuid));
        let response = copied.unwrap_or_else(|| {
            let id = message.id.as_deref().unwrap_or_default();
            let seam = self.latest.step(id, record.api_block_index, usage.opening());
            self.tree.response(message.id, seam == Seam::ReusedId)
        });
        self.tree.count(response, counts, !usage.passes.is_empty());
        (Role::Response(response), message.content.of_assistant(self.sieve))
    }

    fn attachment(&mut self, record: &Record) -> serde_json::Result<Vec<Item>> {
        self.queue.is_recorded = true;
        let attachment: Value = parse(record.attachment)?;
        if attachment["type"] == "prompt_snapshot" {
            self.snapshot.update(Preamble::of(&attachment, self.sieve.tokenizer));
            return Ok(Vec::new());
        }
        let rendered: Vec<Rendered> = parse(record.rendered).unwrap_or_default();
        Ok(attachment::items(&attachment, &rendered, self.sieve))
    }

    fn boundary(&self, metadata: &Value) -> (Role, Vec<Item>) {
        let find = |uuid: &Value| self.tree.find(uuid.as_str()?);
        let segment = &metadata["preservedSegment"];
        let kept = match metadata["preservedMessages"]["uuids"].as_array() {
            Some(uuids) => uuids.iter().filter_map(find).collect(),
            None => match (find(&segment["headUuid"]), find(&segment["tailUuid"])) {
                (Some(head), Some(tail)) => (head..=tail).collect(),
                _ => Vec::new(),
            },
        };
        let compaction = Compaction { automatic: metadata["trigger"] != "manual" };
        (Role::Boundary { kept }, vec![Item::Compaction(compaction)])
    }
}

fn text<'a>(field: &'a Option<Str>) -> Option<&'a str> {
    field.as_ref().map(|text| &*text.0)
}

fn parse<'a, T: Deserialize<'a> + Default>(field: Option<&'a RawValue>) -> serde_json::Result<T> {
    field.map_or_else(|| Ok(T::default()), |json| serde_json::from_str(json.get()))
}
