//! The few fields of a record that say what a window holds.

use std::fmt;
use std::marker::PhantomData;

use ctxview_core::Tokens;
use serde::de::{Error, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Reply, Thread, Turn};
use crate::usage::{Usage, or_default};

/// Inside a JSON string a quote is escaped, so a marker in quotes is a real key or value.
pub const USAGE: &str = "\"usage\"";
pub const BOUNDARY: &str = "\"compact_boundary\"";
pub const SUMMARY: &str = "\"isCompactSummary\"";
pub const MODEL_SWITCH: &str = "-stdout>Set model to ";
pub const INTERRUPTION: &str = "[Request interrupted by user";

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "B: Block")]
pub struct Record<B> {
    #[serde(rename = "type")]
    kind: String,
    subtype: Option<String>,
    pub uuid: Option<String>,
    #[serde(deserialize_with = "or_default")]
    compact_metadata: CompactMetadata,
    #[serde(deserialize_with = "or_default")]
    is_sidechain: bool,
    #[serde(deserialize_with = "or_default")]
    pub is_compact_summary: bool,
    version: Option<String>,
    requested_model: Option<String>,
    in_place_of_model: Option<IgnoredAny>,
    attribution_skill: Option<IgnoredAny>,
    api_block_index: Option<u64>,
    #[serde(deserialize_with = "or_default")]
    message: Message<B>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, bound = "B: Block")]
struct Message<B> {
    id: Option<String>,
    model: Option<String>,
    usage: Option<Usage>,
    #[serde(deserialize_with = "or_default")]
    stop_reason: Option<String>,
    #[serde(deserialize_with = "blocks")]
    content: Vec<B>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CompactMetadata {
    post_tokens: Option<Tokens>,
    preserved_segment: Option<Segment>,
}

/// Messages that a compaction kept. They follow the anchor: the summary, or the boundary itself.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Segment {
    anchor_uuid: Option<String>,
    tail_uuid: Option<String>,
}

/// The part of a content block that a reader wants. The rest is skipped without being copied.
pub trait Block: Default + for<'de> Deserialize<'de> {
    fn of_text(_text: &str) -> Self {
        Self::default()
    }
}

#[derive(Debug, Default, Deserialize)]
pub struct CallBlock {
    id: Option<String>,
}

impl Block for CallBlock {}

#[derive(Debug, Default, Deserialize)]
pub struct TextBlock {
    text: Option<String>,
}

impl Block for TextBlock {
    fn of_text(text: &str) -> Self {
        Self { text: Some(text.to_owned()) }
    }
}

impl<B> Record<B> {
    pub fn is_of(&self, thread: Thread) -> bool {
        thread == Thread::Subagent || !self.is_sidechain
    }

    pub fn is_boundary(&self) -> bool {
        self.subtype.as_deref() == Some("compact_boundary")
    }

    fn is_reply(&self) -> bool {
        self.kind == "assistant" && self.message.model.as_deref() != Some("<synthetic>")
    }

    /// What this line of a reply says of its turn.
    pub fn turn(&self) -> Option<Turn> {
        self.is_reply().then(|| Turn {
            is_over: self.message.stop_reason.as_deref() == Some("end_turn"),
            is_of_skill: self.attribution_skill.is_some() && self.in_place_of_model.is_some(),
        })
    }
}

impl Record<CallBlock> {
    /// How many lines of the same reply come before this one, if that is known.
    pub fn earlier_lines(&self) -> Option<u64> {
        if self.message.id.is_some() { self.api_block_index } else { Some(0) }
    }

    /// Of a boundary.
    pub fn tokens_left(&self) -> Tokens {
        self.compact_metadata.post_tokens.unwrap_or_default()
    }

    /// Of a boundary that kept the conversation's start, as "Summarize from here" does: its last record.
    pub fn kept_up_to(self) -> Option<String> {
        let kept = self.compact_metadata.preserved_segment?;
        kept.tail_uuid.filter(|_| kept.anchor_uuid.is_some() && kept.anchor_uuid == self.uuid)
    }

    /// This line's part of a reply, unless the client made the reply up itself.
    pub fn into_reply(self) -> Option<Reply> {
        let is_reply = self.is_reply();
        let Message { id, model, usage, content, .. } = self.message;
        let usage = usage.filter(|_| is_reply)?;
        Some(Reply {
            id: id.unwrap_or_default(),
            model: self.requested_model.or(model),
            client_version: self.version,
            held: usage.held(),
            output: if usage.held().is_zero() { Tokens::ZERO } else { usage.context().output },
            summed: usage.sent(),
            calls: content.into_iter().filter_map(|block| block.id).collect(),
        })
    }
}

impl Record<TextBlock> {
    pub fn into_user_text(self) -> Option<String> {
        (self.kind == "user")
            .then(|| self.message.content.into_iter().filter_map(|block| block.text).collect())
    }
}

/// Content is a list of blocks, or one bare text.
fn blocks<'de, D: Deserializer<'de>, B: Block>(content: D) -> Result<Vec<B>, D::Error> {
    struct Blocks<B>(PhantomData<B>);

    impl<'de, B: Block> Visitor<'de> for Blocks<B> {
        type Value = Vec<B>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a text or a list of blocks")
        }

        fn visit_str<E: Error>(self, text: &str) -> Result<Vec<B>, E> {
            Ok(vec![B::of_text(text)])
        }

        fn visit_unit<E: Error>(self) -> Result<Vec<B>, E> {
            Ok(Vec::new())
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<B>, A::Error> {
            std::iter::from_fn(|| list.next_element().transpose()).collect()
        }
    }

    content.deserialize_any(Blocks(PhantomData))
}
