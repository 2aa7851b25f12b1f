//! Single things that take much of the window: a result, a paste, and thinking.

use ctxview_core::Tokens;
use ctxview_transcript::PLAN_PROMPT;
use ctxview_transcript::conversation::Item;

use super::super::{Category, Placed};
use super::{Evidence, Finding, Kind};

/// A result is large at a tenth of the compaction window, and at this size in any window.
const LARGE_RESULT: Tokens = Tokens(20_000);
/// Nobody types this much.
const LARGE_PROMPT: Tokens = Tokens(5_000);
/// Thinking is pointed out from this size, if it is also a tenth of what is held.
const MUCH_THINKING: Tokens = Tokens(10_000);

pub fn findings(evidence: &Evidence<'_>) -> Vec<Finding> {
    let of = |placed| result(placed, evidence).or_else(|| prompt(placed, evidence));
    evidence.placed.iter().filter_map(of).chain(thinking(evidence)).collect()
}

fn result<'a>(placed: &Placed<'a>, evidence: &Evidence<'a>) -> Option<Finding> {
    let (&Placed { item, tokens, turn }, window) = (placed, evidence.basis.window);
    if !matches!(item, Item::Result(_)) || tokens < window.scaled(1, 10).min(LARGE_RESULT) {
        return None;
    }
    let (subject, percent) = (evidence.labels.item(item), tokens.percent_of(window));
    let advice = match evidence.labels.call(item).map(|call| &*call.name) {
        Some("Agent" | "Task" | "TaskOutput") => "Ask for a short report, with the rest in a file.",
        _ if evidence.basis.is_subagent => "Narrow such a call.",
        _ => "Narrow such a call, or leave it to a subagent. /compact frees the room.",
    };
    Some(Finding {
        kind: Kind::LargeResult,
        message: format!(
            "One result in turn {turn} takes ~{tokens}, {percent}% of the {window} window: {subject}"
        ),
        subject,
        tokens,
        turn: Some(turn),
        advice,
    })
}

fn prompt<'a>(placed: &Placed<'a>, evidence: &Evidence<'a>) -> Option<Finding> {
    let &Placed { item: item @ Item::Prompt(text), tokens, turn } = placed else { return None };
    // Fitting may have given a prompt the growth of something that was not recorded.
    let is_large = tokens.min(text.tokens) >= LARGE_PROMPT;
    let is_users = !evidence.basis.is_subagent && !text.text.starts_with(PLAN_PROMPT);
    (is_large && is_users).then(|| Finding {
        kind: Kind::LargePrompt,
        subject: evidence.labels.item(item),
        tokens,
        turn: Some(turn),
        message: format!(
            "The prompt of turn {turn} takes ~{tokens}, with what was pasted into it."
        ),
        advice: "Paste the part that matters, or name a file that Claude can search.",
    })
}

fn thinking(evidence: &Evidence<'_>) -> Option<Finding> {
    let tokens = evidence.categories.iter().find(|it| it.name == Category::Thinking)?.tokens;
    let percent = tokens.percent_of(evidence.basis.held?);
    (tokens >= MUCH_THINKING && percent >= 10).then(|| Finding {
        kind: Kind::Thinking,
        subject: "thinking".to_owned(),
        tokens,
        turn: None,
        message: format!("Thinking takes ~{tokens}, {percent}% of what the window holds."),
        advice: "Lower /effort for routine work. /compact frees the room.",
    })
}
