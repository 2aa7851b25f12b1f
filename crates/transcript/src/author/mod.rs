//! Decides who wrote a text that a transcript files under the user's role.
//!
//! The card, the note, `recall`, `context` and the titles in `stats` all take their answer from
//! here. A record's structure decides first, and its wording only where the structure says nothing.

mod answers;
mod sender;
mod wrappers;

pub use answers::is_refusal;
pub(crate) use answers::{answers, is_form, may_have_users_text};
pub(crate) use sender::Sender;

use crate::item::{Command, Item, Source, Text};
use crate::record::Content;

/// Claude Code starts a session with these words when it carries out a plan from the one before.
const PLAN_OPENING: &str = "Implement the following plan:";
const PLAN_FEEDBACK: &str = "\nUser feedback on this plan: ";
const PLAN_SOURCE: &str = "\nIf you need specific details from before exiting plan mode";

/// Claude Code puts its own words before and after a summary.
const SUMMARY_OPENING: &str = "This session is being continued";
const SUMMARY_SOURCE: &str = "\nIf you need specific details from before compaction";

/// Claude Code puts one of these lines before another agent's message, which may have no other
/// mark.
const RELAYED: [&str; 3] = [
    "Another Claude session sent a message",
    "A peer session sent a message",
    "Activity was observed in the bound conversation",
];

/// Divides a message's texts by their authors. What the user typed comes first, as one prompt.
pub(crate) fn items(content: &Content, sender: Sender) -> Vec<Item> {
    let (mut typed, mut items) = (Vec::new(), Vec::new());
    for text in content.texts() {
        typed.extend(divide(&text, sender, &mut items).map(str::to_owned));
    }
    let text = Text { text: typed.join("\n"), media: content.media() };
    if !text.text.is_empty() || text.media > 0 {
        let own = match sender {
            Sender::Terminal | Sender::Host | Sender::Unknown => Item::Prompt(text),
            _ => Item::Injected(Source::Reminder("attachment".to_owned()), text),
        };
        let after_plan = items.iter().take_while(|item| matches!(item, Item::Plan(_))).count();
        items.insert(after_plan, own);
    }
    items
}

/// Adds what others wrote in a text to `items`, and returns what the user wrote.
fn divide<'a>(text: &'a str, sender: Sender, items: &mut Vec<Item>) -> Option<&'a str> {
    if let Some(item) = as_a_whole(text, sender) {
        items.push(item);
        return None;
    }
    if text.starts_with(PLAN_OPENING) && (sender != Sender::Terminal || text.contains(PLAN_SOURCE))
    {
        let (plan, feedback) = text.split_once(PLAN_FEEDBACK).unwrap_or((text, ""));
        let (feedback, source) =
            feedback.split_at(feedback.find(PLAN_SOURCE).unwrap_or(feedback.len()));
        items.push(Item::Plan([plan, source].concat().into()));
        return Some(feedback.trim()).filter(|it| !it.is_empty());
    }
    let (wrappers, rest) = wrappers::split(text, sender);
    items.extend(wrappers.into_iter().map(|(source, text)| Item::Injected(source, text.into())));
    match sender {
        _ if rest.trim().is_empty() => None,
        Sender::ClaudeCode => {
            items.push(Item::Injected(Source::Reminder("note".to_owned()), rest.into()));
            None
        }
        _ => Some(rest),
    }
}

/// Classifies a text that holds no prompt at all.
fn as_a_whole(text: &str, sender: Sender) -> Option<Item> {
    let injected = |source| Some(Item::Injected(source, text.into()));
    let inside = |tag: &str| {
        let (_, rest) = text.split_once(&format!("<{tag}>"))?;
        Some(rest.split_once(&format!("</{tag}>"))?.0)
    };
    let command = |line: String, is_for_claude| {
        Some(Item::Command(Command {
            line: line.trim().to_owned(),
            sent: text.into(),
            is_for_claude,
        }))
    };
    match sender {
        Sender::Compaction => return Some(Item::Summary(text.into())),
        Sender::Agent => return injected(Source::Notification),
        _ => {}
    }
    if let Some(rest) = text.strip_prefix("Base directory for this skill: ") {
        let name = rest.lines().next().and_then(|folder| folder.rsplit(['/', '\\']).next());
        return injected(Source::Skill(name.unwrap_or_default().to_owned()));
    }
    let is_relayed = RELAYED
        .iter()
        .filter_map(|opening| text.strip_prefix(opening))
        .any(|rest| rest.trim_start_matches(" while you were working").starts_with(":\n"));
    match wrappers::opening_tag(text.trim_start()).unwrap_or_default() {
        tag @ ("command-name" | "command-message") => {
            let name = inside("command-name").or_else(|| inside("command-message"))?;
            let (name, arguments) =
                (name.trim_start_matches('/'), inside("command-args").unwrap_or_default());
            // Claude Code's own commands open with their name. Two of them pass their words to
            // Claude.
            let passes_on = ["plan", "goal"].contains(&name) && arguments.trim().contains(' ');
            command(format!("/{name} {arguments}"), tag == "command-message" || passes_on)
        }
        "bash-input" => command(format!("! {}", inside("bash-input")?), false),
        "local-command-stdout" | "local-command-stderr" | "bash-stdout" | "bash-stderr" => {
            injected(Source::CommandOutput)
        }
        _ if sender == Sender::Terminal => None,
        // Claude Code adds a sentence of its own after these.
        "task-notification" | "agent-notification" | "teammate-message" => {
            injected(Source::Notification)
        }
        _ if is_relayed => injected(Source::Notification),
        _ if ["[Request interrupted by user", "Operation stopped by hook"]
            .iter()
            .any(|it| text.starts_with(it)) =>
        {
            injected(Source::Reminder("interruption".to_owned()))
        }
        _ => None,
    }
}

/// The plan in an [`Item::Plan`], without Claude Code's words around it.
pub fn plan_in(text: &str) -> &str {
    let plan = text.strip_prefix(PLAN_OPENING).unwrap_or(text);
    plan.split(PLAN_SOURCE).next().unwrap_or(plan).trim()
}

/// What Claude wrote in an [`Item::Summary`], without Claude Code's words around it.
pub fn summary_in(text: &str) -> &str {
    let opening = text.strip_prefix(SUMMARY_OPENING).and_then(|it| it.split_once("\n\n"));
    let (_, rest) = wrappers::split(opening.map_or(text, |it| it.1), Sender::ClaudeCode);
    let rest = rest.strip_prefix("Summary:").unwrap_or(rest);
    rest.rsplit_once(SUMMARY_SOURCE).map_or(rest, |it| it.0).trim()
}

/// The id of the session whose transcript a plan or a summary points to.
pub fn session_named_in(text: &str) -> Option<&str> {
    let (_, path) = text.rsplit_once("read the full transcript at: ")?;
    path.split_once(".jsonl")?.0.rsplit(['/', '\\']).next()
}
