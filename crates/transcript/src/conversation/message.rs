//! The `message` of a user's or an assistant's record.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny};
use serde_json::Value;
use serde_json::value::RawValue;

use super::keep::{Bulk, Sieve};
use super::{Call, Item, Outcome, Source, Text};
use crate::usage::{Usage, or_default};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Message<'a> {
    pub id: Option<String>,
    pub model: Option<String>,
    pub usage: Option<Usage>,
    #[serde(borrow)]
    pub content: Content<'a>,
}

impl<'a> Message<'a> {
    /// A record of another type may have a line of text under the same key.
    pub fn if_object<'de: 'a, D: Deserializer<'de>>(message: D) -> Result<Self, D::Error> {
        message.deserialize_any(IfObject)
    }
}

struct IfObject;

impl<'de> de::Visitor<'de> for IfObject {
    type Value = Message<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a message")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        Message::deserialize(de::value::MapAccessDeserializer::new(fields))
    }

    fn visit_str<E>(self, _: &str) -> Result<Self::Value, E> {
        Ok(Message::default())
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Message::default())
    }
}

/// A list of blocks. A bare string is one block of text.
#[derive(Default)]
pub(super) struct Content<'a>(Vec<Block<'a>>);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    #[serde(alias = "thinking", deserialize_with = "or_default")]
    text: String,
    #[serde(alias = "tool_use_id", deserialize_with = "or_default")]
    id: String,
    #[serde(alias = "tool_name", deserialize_with = "or_default")]
    name: String,
    #[serde(borrow)]
    input: Option<&'a RawValue>,
    #[serde(borrow)]
    content: Content<'a>,
    #[serde(deserialize_with = "or_default")]
    is_error: bool,
}

/// Who wrote a record of type `user`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Author {
    User,
    Client,
    Compaction,
    /// A background task, a teammate or a plugin.
    Task,
}

impl Author {
    /// By the `origin` of a prompt. One that is not known is taken for a new way to type.
    pub fn of(origin: &Value, is_meta: bool) -> Self {
        const TASKS: [&str; 8] = [
            "task-",
            "scheduled-",
            "peer",
            "projects-",
            "channel",
            "coordinator",
            "observer",
            "auto-",
        ];
        let kind = origin["kind"].as_str().unwrap_or_default();
        match is_meta {
            _ if kind == "plugin" && origin["asUser"] != true => Self::Task,
            _ if TASKS.iter().any(|task| kind.starts_with(task)) => Self::Task,
            true => Self::Client,
            false => Self::User,
        }
    }
}

impl Content<'_> {
    pub fn of_assistant(self, sieve: Sieve) -> Vec<Item> {
        let item = |block: Block| match &*block.kind {
            "text" => Some(Item::Reply(sieve.whole(&block.text))),
            "thinking" | "redacted_thinking" => {
                Some(Item::Thinking(sieve.part(Bulk::Thinking, &block.text)))
            }
            kind if kind.ends_with("tool_use") => Some(block.call(sieve)),
            kind if kind.ends_with("tool_result") => Some(block.outcome(sieve)),
            _ => None,
        };
        self.0.into_iter().filter_map(item).collect()
    }

    pub fn of_user(self, author: Author, sieve: Sieve) -> Vec<Item> {
        let media = self.media();
        let (mut items, mut typed) = (Vec::new(), Vec::new());
        for block in self.0 {
            match &*block.kind {
                "tool_result" => items.push(block.outcome(sieve)),
                "text" => match not_typed(&block.text, author, sieve) {
                    Some(item) => items.push(item),
                    None => typed.push(block.text),
                },
                _ => {}
            }
        }
        if !typed.is_empty() || media > 0 {
            let text = sieve.whole(&typed.join("\n")).with_media(media);
            items.push(match author {
                Author::User => Item::Prompt(text),
                _ => Item::Injected(Source::Reminder("attachment".to_owned()), text),
            });
        }
        items
    }

    pub fn text(&self) -> Cow<'_, str> {
        match &self.0[..] {
            [only] => Cow::Borrowed(&only.text),
            blocks => {
                let texts = blocks.iter().map(|block| &*block.text).filter(|text| !text.is_empty());
                Cow::Owned(texts.collect::<Vec<_>>().join("\n"))
            }
        }
    }

    pub fn media(&self) -> u32 {
        self.0.iter().filter(|block| matches!(&*block.kind, "image" | "document")).count() as u32
    }
}

impl Block<'_> {
    fn call(self, sieve: Sieve) -> Item {
        let json = self.input.map_or("{}", RawValue::get);
        let input = sieve.keep.input(&self.id, &self.name, json);
        let tokens = sieve.tokenizer.estimate(&self.name) + sieve.tokenizer.estimate(json);
        Item::Call(Call { id: self.id, name: self.name, input, tokens })
    }

    fn outcome(self, sieve: Sieve) -> Item {
        let bulk = Bulk::Result { call_id: &self.id, is_error: self.is_error };
        let text = sieve.part(bulk, &self.content.text()).with_media(self.content.media());
        let references = self.content.0.into_iter().filter(|block| block.kind == "tool_reference");
        let loads = references.map(|block| block.name).collect();
        Item::Result(Outcome { call_id: self.id, is_error: self.is_error, text, loads })
    }
}

/// What a text in a user's record is, unless it is a prompt. The client marks most of its own
/// text only by the tag that it opens with.
fn not_typed(text: &str, author: Author, sieve: Sieve) -> Option<Item> {
    let injected = |source| Some(sieve.injected(source, text));
    let reminder = |name: &str| injected(Source::Reminder(name.to_owned()));
    let command = |line: String| {
        let text =
            Text { text: line.trim().to_owned(), tokens: sieve.tokenizer.estimate(text), media: 0 };
        Some(Item::Command(text))
    };
    let inside = |tag: &str| {
        let (_, rest) = text.split_once(&format!("<{tag}>"))?;
        Some(rest.split_once(&format!("</{tag}>"))?.0)
    };
    if author == Author::Compaction {
        return Some(Item::Summary(sieve.whole(text)));
    }
    if let Some(rest) = text.strip_prefix("Base directory for this skill: ") {
        let name = rest.lines().next().and_then(|folder| folder.rsplit(['/', '\\']).next());
        return injected(Source::Skill(name.unwrap_or_default().to_owned()));
    }
    let tag = text.trim_start().strip_prefix('<').and_then(|rest| rest.split(['>', ' ']).next());
    match tag.unwrap_or_default() {
        "command-name" | "command-message" => {
            let name = inside("command-name").or_else(|| inside("command-message"))?;
            let arguments = inside("command-args").unwrap_or_default();
            command(format!("/{} {arguments}", name.trim_start_matches('/')))
        }
        "bash-input" => command(format!("! {}", inside("bash-input")?)),
        "local-command-stdout" | "local-command-stderr" | "bash-stdout" | "bash-stderr" => {
            injected(Source::CommandOutput)
        }
        "task-notification"
        | "agent-notification"
        | "teammate-message"
        | "cross-session-message" => injected(Source::Notification),
        "user-prompt-submit-hook" => injected(Source::Hook("UserPromptSubmit".to_owned())),
        "system-reminder" if text.trim_end().ends_with("</system-reminder>") => {
            reminder("reminder")
        }
        tag @ ("local-command-caveat" | "ide_opened_file" | "ide_selection") => reminder(tag),
        _ if text.starts_with("[Request interrupted by user") => reminder("interruption"),
        _ if text.starts_with("Operation stopped by hook") => reminder("interruption"),
        _ if is_relayed(text) || author == Author::Task => injected(Source::Notification),
        _ if author == Author::Client => reminder("note"),
        _ => None,
    }
}

/// Whether it opens with the line that the client puts before another agent's message. Such a
/// record may have no other mark.
fn is_relayed(text: &str) -> bool {
    const OPENINGS: [&str; 3] = [
        "Another Claude session sent a message",
        "A peer session sent a message",
        "Activity was observed in the bound conversation",
    ];
    let rest = OPENINGS.iter().find_map(|opening| text.strip_prefix(opening));
    rest.is_some_and(|rest| rest.trim_start_matches(" while you were working").starts_with(":\n"))
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(content: D) -> Result<Self, D::Error> {
        content.deserialize_any(Blocks).map(Self)
    }
}

struct Blocks;

impl<'de> de::Visitor<'de> for Blocks {
    type Value = Vec<Block<'de>>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("text or a list of blocks")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(vec![Block { kind: "text".into(), text: text.to_owned(), ..Block::default() }])
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, blocks: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(blocks))
    }

    /// The results of the API's own tools are objects of many shapes.
    fn visit_map<A: de::MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_map(fields).map(|_| Vec::new())
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Vec::new())
    }
}
