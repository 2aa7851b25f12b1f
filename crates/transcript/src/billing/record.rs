//! The parts of a transcript's record that bear on billing, found in any order and left undecoded.

use super::skim::{Raw, Skim};

/// How deep content goes: a message's blocks, and the blocks of a tool's result.
const CONTENT_DEPTH: usize = 2;

#[derive(Debug, Default)]
pub struct Record<'a> {
    /// For the fields of rare records.
    pub whole: Raw<'a>,
    pub kind: Raw<'a>,
    pub subtype: Raw<'a>,
    pub uuid: Raw<'a>,
    pub parent: Raw<'a>,
    pub timestamp: Raw<'a>,
    pub branch: Raw<'a>,
    pub cwd: Raw<'a>,
    pub session: Raw<'a>,
    /// The session that made the request, which a fork's copy still names.
    pub request_session: Raw<'a>,
    pub request_id: Raw<'a>,
    pub agent: Raw<'a>,
    pub is_sidechain: bool,
    /// Written by the client in the user's name.
    pub is_injected: bool,
    pub is_summary: bool,
    pub message_id: Raw<'a>,
    /// Its place among the lines of its response.
    pub block_index: Raw<'a>,
    pub model: Raw<'a>,
    pub usage: Raw<'a>,
    pub diagnostics: Raw<'a>,
    pub context_management: Raw<'a>,
    pub content: Content<'a>,
    pub tool_use_result: Raw<'a>,
    pub compact_metadata: Raw<'a>,
    /// Of a `model_call` attachment: the request, or in a later record its answer.
    pub sent: Raw<'a>,
    pub came: Raw<'a>,
    pub source: Raw<'a>,
    /// Of a reply: the `id` of its `api-request` record, which has the fields below.
    pub request_ref: Raw<'a>,
    pub id: Raw<'a>,
    pub shape_hash: Raw<'a>,
    /// An earlier request, how many of its messages were sent again, and those that follow them.
    pub base: Raw<'a>,
    pub keep: Raw<'a>,
    pub tail: Raw<'a>,
}

/// A string, or a list of blocks.
#[derive(Debug, Default)]
pub struct Content<'a> {
    pub text: Raw<'a>,
    pub blocks: Vec<Block<'a>>,
}

#[derive(Debug, Default)]
pub struct Block<'a> {
    pub kind: Raw<'a>,
    /// A call's id, on the call and on its result.
    pub call: Raw<'a>,
    pub name: Raw<'a>,
    pub input: Raw<'a>,
    pub content: Content<'a>,
}

impl<'a> Record<'a> {
    pub fn read(skim: &mut Skim<'a>) -> Option<Self> {
        let mut record = Self { whole: skim.rest(), ..Self::default() };
        (skim.peek()? == b'{').then_some(())?;
        skim.fields(|key, skim| match key {
            b"message" => record.read_message(skim),
            b"attachment" => record.read_attachment(skim),
            _ => skim.value().map(|value| record.keep(key, value)),
        })?;
        Some(record)
    }

    fn keep(&mut self, key: &[u8], value: Raw<'a>) {
        match key {
            b"type" => self.kind = value,
            b"subtype" => self.subtype = value,
            b"uuid" => self.uuid = value,
            b"parentUuid" => self.parent = value,
            b"gitBranch" => self.branch = value,
            b"requestRef" => self.request_ref = value,
            b"id" => self.id = value,
            b"shapeHash" => self.shape_hash = value,
            b"base" => self.base = value,
            b"keep" => self.keep = value,
            b"tail" => self.tail = value,
            b"timestamp" => self.timestamp = value,
            b"cwd" => self.cwd = value,
            b"sessionId" => self.session = value,
            b"requestSessionId" => self.request_session = value,
            b"requestId" => self.request_id = value,
            b"apiBlockIndex" => self.block_index = value,
            b"agentId" => self.agent = value,
            b"isSidechain" => self.is_sidechain = value.is_true(),
            b"isMeta" => self.is_injected = value.is_true(),
            b"isCompactSummary" => self.is_summary = value.is_true(),
            b"toolUseResult" => self.tool_use_result = value,
            b"compactMetadata" => self.compact_metadata = value,
            _ => {}
        }
    }

    fn read_message(&mut self, skim: &mut Skim<'a>) -> Option<()> {
        skim.fields(|key, skim| {
            match key {
                b"id" => self.message_id = skim.value()?,
                b"model" => self.model = skim.value()?,
                b"usage" => self.usage = skim.value()?,
                b"diagnostics" => self.diagnostics = skim.value()?,
                b"context_management" => self.context_management = skim.value()?,
                b"content" => self.content.read(skim, CONTENT_DEPTH)?,
                _ => _ = skim.value()?,
            }
            Some(())
        })
    }

    fn read_attachment(&mut self, skim: &mut Skim<'a>) -> Option<()> {
        skim.fields(|key, skim| {
            let value = skim.value()?;
            match key {
                b"type" => self.subtype = value,
                b"source" => self.source = value,
                b"sent" => self.sent = value,
                b"came" => self.came = value,
                _ => {}
            }
            Some(())
        })
    }
}

impl<'a> Content<'a> {
    fn read(&mut self, skim: &mut Skim<'a>, depth: usize) -> Option<()> {
        if depth == 0 || skim.peek()? != b'[' {
            self.text = skim.value()?;
            return Some(());
        }
        skim.items(|skim| {
            let mut block = Block::default();
            skim.fields(|key, skim| {
                match key {
                    b"type" => block.kind = skim.value()?,
                    b"id" | b"tool_use_id" => block.call = skim.value()?,
                    b"name" => block.name = skim.value()?,
                    b"input" => block.input = skim.value()?,
                    b"content" | b"text" => block.content.read(skim, depth - 1)?,
                    _ => _ = skim.value()?,
                }
                Some(())
            })?;
            self.blocks.push(block);
            Some(())
        })
    }
}
