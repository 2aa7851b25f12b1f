//! Prompts typed during a turn, in the transcript of a client that records no attachments.
//!
//! Such a client hands them to the model with a tool's result, and writes down only how its queue
//! changed.

use std::collections::VecDeque;

use serde_json::value::RawValue;

use super::Item;
use super::keep::Sieve;
use super::message::{Author, Content};

#[derive(Default)]
pub(super) struct Queue {
    waiting: VecDeque<Option<Box<RawValue>>>,
    /// Whether the client records attachments, and so each of these prompts as one.
    pub is_recorded: bool,
}

impl Queue {
    /// What an operation gave the model that no other record will have.
    pub fn apply(
        &mut self,
        operation: &str,
        content: Option<&RawValue>,
        sieve: Sieve,
    ) -> Vec<Item> {
        match operation {
            _ if self.is_recorded => {}
            "enqueue" => self.waiting.push_back(content.map(RawValue::to_owned)),
            // It starts a turn of its own.
            "dequeue" => drop(self.waiting.pop_front()),
            "remove" => {
                let sent = self.waiting.pop_front().flatten();
                let json = sent.as_deref().map_or("null", RawValue::get);
                let content: Content = serde_json::from_str(json).unwrap_or_default();
                let text = content.text();
                // A background task's notice may be bare JSON.
                let author =
                    if text.starts_with("{\"task_id\"") { Author::Task } else { Author::User };
                // A slash command is recorded when it runs.
                let name = text.strip_prefix('/').and_then(|rest| rest.split(' ').next());
                if name.is_none_or(|name| name.contains('/')) {
                    return content.of_user(author, sieve);
                }
            }
            // The user took them back.
            _ => self.waiting.clear(),
        }
        Vec::new()
    }
}
