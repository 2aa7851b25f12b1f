//! How much of a conversation's bulk is held in memory.

use std::borrow::Cow;

use ctxview_core::Tokenizer;
use serde_json::Value;

use super::text::excerpt;
use super::{Item, Source, Text};

/// Chooses what stands for each bulky text. It is asked in the order of the file, of records on
/// any branch. Prompts, replies and summaries are always whole.
pub trait Keep {
    /// Of a call's input, which is JSON.
    fn input(&self, call_id: &str, tool: &str, json: &str) -> Value;
    fn text(&self, bulk: Bulk, text: &str) -> String;
}

#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Bulk<'a> {
    Result { call_id: &'a str, is_error: bool },
    Thinking,
    Injected(&'a Source),
}

/// Keeps the start and the end of everything.
#[derive(Debug, Clone, Copy)]
pub struct Excerpts;

impl Keep for Excerpts {
    fn input(&self, _: &str, _: &str, json: &str) -> Value {
        let mut input = serde_json::from_str(json).unwrap_or_default();
        shorten(&mut input);
        input
    }

    fn text(&self, _: Bulk, text: &str) -> String {
        excerpt(text).into_owned()
    }
}

fn shorten(value: &mut Value) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(short) = excerpt(text) {
                *text = short;
            }
        }
        Value::Array(values) => values.iter_mut().for_each(shorten),
        Value::Object(fields) => fields.values_mut().for_each(shorten),
        _ => {}
    }
}

/// Measures each text, and lets through what is to be kept of it.
#[derive(Clone, Copy)]
pub(super) struct Sieve<'a> {
    pub tokenizer: Tokenizer,
    pub keep: &'a dyn Keep,
}

impl Default for Sieve<'_> {
    fn default() -> Self {
        Self { tokenizer: Tokenizer::default(), keep: &Excerpts }
    }
}

impl Sieve<'_> {
    pub fn whole(self, text: &str) -> Text {
        Text::whole(text, self.tokenizer)
    }

    pub fn part(self, bulk: Bulk, text: &str) -> Text {
        Text { text: self.keep.text(bulk, text), tokens: self.tokenizer.estimate(text), media: 0 }
    }

    pub fn injected(self, source: Source, text: &str) -> Item {
        let text = self.part(Bulk::Injected(&source), text);
        Item::Injected(source, text)
    }
}
