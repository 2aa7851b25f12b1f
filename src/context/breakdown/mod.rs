//! What fills a session's window: the one breakdown behind every view of `ctxview context`.

mod category;
mod findings;
mod fit;
mod label;
mod ledger;
mod turns;

use std::cmp::Reverse;
use std::collections::BTreeMap;

pub use category::{Category, Group};
use ctxview_core::Tokens;
use ctxview_transcript::conversation::{Conversation, Item, server_of};
pub use findings::Finding;
use fit::{Origin, Part};
use label::Labels;
use ledger::Ledger;
use serde::Serialize;
use serde_json::Value;
pub use turns::{Role, TOOL_HEAVY, Turn};

use super::bill::Charge;
use super::keep::Reads;

/// How many of the largest items are listed.
const LARGEST: usize = 5;

/// What is known of the session besides its conversation.
#[derive(Debug, Default)]
pub struct Basis {
    pub held: Option<Tokens>,
    /// The window that the session fills before it compacts.
    pub window: Tokens,
    /// The engine's own counts, where the mod ran.
    pub engine: BTreeMap<Category, Tokens>,
    /// By the index of the entry that each is for.
    pub charges: BTreeMap<usize, Charge>,
    pub reads: Reads,
    pub is_subagent: bool,
}

#[derive(Debug, Serialize)]
pub struct Breakdown {
    /// They add up to `held`.
    pub categories: Vec<Share>,
    pub largest: Vec<Piece>,
    pub findings: Vec<Finding>,
    pub system_prompt: Option<String>,
    /// The largest first.
    pub tools: Vec<Tool>,
    /// The costliest first.
    pub activity: Vec<Activity>,
    /// Of the whole session. All else is of the window as it is now.
    pub turns: Vec<Turn>,
}

#[derive(Debug, Serialize)]
pub struct Share {
    pub name: Category,
    pub group: Group,
    pub tokens: Tokens,
}

/// One item, with its size.
#[derive(Debug, Serialize)]
pub struct Piece {
    pub category: Category,
    pub kind: &'static str,
    pub label: String,
    /// All of it, where the label is only its start.
    #[serde(skip)]
    pub whole: Option<String>,
    pub tokens: Tokens,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct Tool {
    pub name: String,
    pub server: Option<String>,
    pub tokens: Tokens,
    pub calls: usize,
    pub description: String,
    pub input_schema: Value,
}

/// The use made of one tool.
#[derive(Debug, Default, Serialize)]
pub struct Activity {
    pub name: String,
    pub calls: usize,
    pub errors: usize,
    pub argument_tokens: Tokens,
    pub result_tokens: Tokens,
}

/// An entry of the current window, sent or about to be.
struct Placed<'a> {
    item: &'a Item,
    tokens: Tokens,
    turn: usize,
}

impl Breakdown {
    pub fn of(mut conversation: Conversation, basis: &Basis) -> Self {
        drop_rewound(&mut conversation, basis.held);
        let conversation = &conversation;
        let ledger = Ledger::of(conversation, basis);
        let labels = &Labels::of(conversation);
        let (turns, turn_of) = turns::of(conversation, &ledger.lines, labels, &basis.charges);
        let place = |part: &Part| {
            let Origin::Entry(at) = part.origin else { return None };
            Some(Placed {
                item: &conversation.entries[at].item,
                tokens: part.size(),
                turn: turn_of[at],
            })
        };
        let placed: Vec<_> = ledger.parts.iter().filter_map(place).collect();
        let categories = categories(&ledger.parts);
        let activity = activity(&placed, labels);
        let evidence = findings::Evidence {
            conversation,
            labels,
            categories: &categories,
            placed: &placed,
            basis,
        };

        let mut ranked: Vec<_> =
            ledger.parts.iter().filter(|part| !part.size().is_zero()).collect();
        ranked.sort_by_key(|part| Reverse(part.size()));
        let describe = |part: &Part| {
            let (kind, label, turn) = match part.origin {
                Origin::SystemPrompt => ("system", "the system prompt".to_owned(), None),
                Origin::Tool(at) => ("schema", conversation.preamble.tools[at].name.clone(), None),
                Origin::Entry(at) => {
                    let item = &conversation.entries[at].item;
                    (label::kind(item), labels.item(item), Some(turn_of[at]))
                }
                Origin::Unrecorded => return None,
            };
            let (category, tokens) = (part.category.clone(), part.size());
            Some(Piece { category, kind, label, whole: None, tokens, turn })
        };
        Self {
            largest: ranked.into_iter().filter_map(describe).take(LARGEST).collect(),
            findings: evidence.findings(),
            system_prompt: conversation.preamble.system_prompt.clone().map(|prompt| prompt.text),
            tools: tools(conversation, &ledger.parts, &activity),
            categories,
            activity,
            turns,
        }
    }
}

impl Tool {
    /// The start of its description, on one line.
    pub fn gist(&self) -> String {
        label::quote(&self.description)
    }

    pub fn schema_text(&self) -> String {
        format!("{:#}", self.input_schema)
    }
}

impl Activity {
    pub fn tokens(&self) -> Tokens {
        self.argument_tokens + self.result_tokens
    }
}

/// A rewind leaves no record until the next prompt. It shows as a reading of an earlier request.
fn drop_rewound(conversation: &mut Conversation, held: Option<Tokens>) {
    let entries = &conversation.entries;
    let is_read = |at: &usize| {
        entries[*at].in_window
            && matches!(entries[*at].item, Item::Request(request) if Some(request.held) == held)
    };
    let Some(read) = (0..entries.len()).rfind(is_read) else { return };
    let Some(next) =
        (read + 1..entries.len()).find(|&at| matches!(entries[at].item, Item::Request(_)))
    else {
        return;
    };
    let is_prompt = |&at: &usize| matches!(entries[at].item, Item::Prompt(_) | Item::Command(_));
    let end = (read..next).find(is_prompt).unwrap_or(next);
    conversation.entries.truncate(end);
}

fn categories(parts: &[Part]) -> Vec<Share> {
    let mut totals = BTreeMap::<&Category, Tokens>::new();
    for part in parts.iter().filter(|part| !part.held.is_zero()) {
        *totals.entry(&part.category).or_default() += part.held;
    }
    let share =
        |(name, tokens): (&Category, _)| Share { name: name.clone(), group: name.group(), tokens };
    let mut shares: Vec<_> = totals.into_iter().map(share).collect();
    shares.sort_by_key(|share| (share.group, Reverse(share.tokens)));
    shares
}

fn activity(placed: &[Placed], labels: &Labels) -> Vec<Activity> {
    let mut by_name = BTreeMap::<&str, Activity>::new();
    for &Placed { item, tokens, .. } in placed {
        let Some(call) = labels.call(item) else { continue };
        let used = by_name.entry(&call.name).or_default();
        if let Item::Result(outcome) = item {
            used.errors += usize::from(outcome.is_error);
            used.result_tokens += tokens;
        } else {
            used.calls += 1;
            used.argument_tokens += tokens;
        }
    }
    let named = |(name, used): (&str, _)| Activity { name: name.to_owned(), ..used };
    let mut activity: Vec<_> = by_name.into_iter().map(named).collect();
    activity.sort_by_key(|used| Reverse(used.tokens()));
    activity
}

fn tools(conversation: &Conversation, parts: &[Part], activity: &[Activity]) -> Vec<Tool> {
    let tool = |part: &Part| {
        let Origin::Tool(at) = part.origin else { return None };
        let tool = conversation.preamble.tools[at].clone();
        Some(Tool {
            server: server_of(&tool.name).map(str::to_owned),
            tokens: part.size(),
            calls: activity.iter().find(|used| used.name == tool.name).map_or(0, |used| used.calls),
            name: tool.name,
            description: tool.description,
            input_schema: tool.input_schema,
        })
    };
    let mut tools: Vec<_> = parts.iter().filter_map(tool).collect();
    tools.sort_by_key(|tool| Reverse(tool.tokens));
    tools
}
