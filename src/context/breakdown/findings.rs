//! What a user could do to have more room.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use ctxview_core::Tokens;
use ctxview_transcript::conversation::{Conversation, Item, server_of};
use serde::Serialize;

use super::label::{Labels, quote};
use super::{Category, Placed, Share};

/// A file that was read this often in one window is pointed out.
const MANY_READS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    UnusedServer,
    RepeatedRead,
    LargeResult,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub kind: Kind,
    /// The server, the file or the call.
    pub subject: String,
    pub tokens: Tokens,
    pub message: String,
    pub advice: &'static str,
}

pub(super) struct Evidence<'a> {
    pub conversation: &'a Conversation,
    pub labels: &'a Labels<'a>,
    pub categories: &'a [Share],
    pub placed: &'a [Placed<'a>],
    pub window: Tokens,
}

impl Evidence<'_> {
    /// The costliest of each kind first, so that a short list shows every kind.
    pub fn findings(&self) -> Vec<Finding> {
        let kinds = [self.unused_servers(), self.repeated_reads(), self.large_results()];
        let mut ranked = Vec::new();
        for mut findings in kinds {
            findings.sort_by_key(|finding| Reverse(finding.tokens));
            ranked.extend(findings.into_iter().enumerate());
        }
        ranked.sort_by_key(|(rank, finding)| (*rank > 0, Reverse(finding.tokens)));
        ranked.into_iter().map(|(_, finding)| finding).collect()
    }

    fn unused_servers(&self) -> Vec<Finding> {
        let items = || self.conversation.entries.iter().map(|entry| &entry.item);
        if !items().any(|item| matches!(item, Item::Request(_))) {
            return Vec::new();
        }
        let called: BTreeSet<_> =
            items().filter_map(|item| server_of(&self.labels.call(item)?.name)).collect();
        let unused = |&Share { ref name, tokens, .. }| match name {
            Category::Server(Some(server)) if !called.contains(&**server) => Some(Finding {
                kind: Kind::UnusedServer,
                subject: server.clone(),
                tokens,
                message: format!("MCP server {server} takes ~{tokens} and was never called."),
                advice: "Turn it off in /mcp where this project does not need it.",
            }),
            _ => None,
        };
        self.categories.iter().filter_map(unused).collect()
    }

    fn repeated_reads(&self) -> Vec<Finding> {
        let mut reads = BTreeMap::<&str, (usize, Tokens)>::new();
        for placed in self.placed {
            if let Item::Result(outcome) = placed.item
                && let Some(call) = self.labels.call(placed.item)
                && call.name == "Read"
                && !outcome.is_error
            {
                let (times, tokens) = reads.entry(self.labels.subject(call)).or_default();
                (*times, *tokens) = (*times + 1, *tokens + placed.tokens);
            }
        }
        let finding = |(path, (times, tokens))| Finding {
            kind: Kind::RepeatedRead,
            subject: quote(path),
            tokens,
            message: format!("{} was read {times} times, for ~{tokens}.", quote(path)),
            advice: "Every copy stays in the window. Ask for just the lines that matter.",
        };
        reads.into_iter().filter(|(_, (times, _))| *times >= MANY_READS).map(finding).collect()
    }

    fn large_results(&self) -> Vec<Finding> {
        let is_large = |placed: &&Placed| {
            matches!(placed.item, Item::Result(_)) && placed.tokens >= self.window.scaled(1, 10)
        };
        let finding = |&Placed { item, tokens, turn }| {
            let (subject, percent) = (self.labels.item(item), tokens.percent_of(self.window));
            Finding {
                kind: Kind::LargeResult,
                tokens,
                message: format!(
                    "One result in turn {turn} takes ~{tokens}, {percent}% of the {} window: {subject}",
                    self.window
                ),
                subject,
                advice: "Narrow such a call, or leave it to a subagent. /compact frees the room.",
            }
        };
        self.placed.iter().filter(is_large).map(finding).collect()
    }
}
