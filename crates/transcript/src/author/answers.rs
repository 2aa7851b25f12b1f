//! Finds the user's words in a tool's result: the answers to a form, or the reason for a refusal.

use crate::item::{Answer, Call};
use crate::record::{Block, Record};
use crate::skim::Raw;

const FORM: &str = "AskUserQuestion";

const REFUSALS: [&str; 5] = [
    "Permission to use ",
    "Permission for this ",
    "The user doesn't want to ",
    "Claude requested permissions ",
    "[Request interrupted",
];
/// When there is nobody to ask, Claude Code explains itself before it says this.
const UNAPPROVED: [&str; 2] = ["requires approval", "require approval"];

/// The sentences with which Claude Code ends the result of a form.
const FORM_ENDINGS: [&str; 2] = [". You can now continue", ". Read the answers"];

/// Whether a result has the wording with which Claude Code reports a refused call.
pub fn is_refusal(result: &str) -> bool {
    let is_unapproved = result.starts_with("This ")
        && result.len() < 2_000
        && UNAPPROVED.iter().any(|words| result.contains(words));
    is_unapproved || REFUSALS.iter().any(|start| result.starts_with(start))
}

/// Whether a text beside a tool's result can be the user's, who may type one as they allow a call.
pub fn may_have_users_text(record: &Record, result: &Block) -> bool {
    match record.permission.field("source").text() {
        Some(source) => source.starts_with("user_"),
        // Claude Code says "Tool loaded." beside these.
        None => !result.content.blocks.iter().any(|block| block.kind.is("tool_reference")),
    }
}

/// Whether a call shows the user a form, either Claude Code's own or a host's.
pub fn is_form(call: &Call) -> bool {
    call.name == FORM || call.name.starts_with("mcp__") && call.name.ends_with(&format!("__{FORM}"))
}

/// `output` is the text of the result.
pub fn answers(record: &Record, call: &Call, output: &str, is_error: bool) -> Vec<Answer> {
    let mut answers = match &*call.name {
        _ if is_error => Vec::from_iter(refusal(record, call, output).map(|text| (None, text))),
        FORM => form(record.tool_use_result, &questions(call), output),
        // With any other opening, the result may be the host's own, such as a notice of a time-out.
        _ if is_form(call) => {
            let text = output.trim().strip_prefix("User responses:").unwrap_or_default();
            vec![(Some(questions(call).join(" ")), text.to_owned())]
        }
        _ => return Vec::new(),
    };
    answers.retain(|(_, text)| !text.trim().is_empty());
    answers
        .into_iter()
        .map(|(question, text)| Answer { question, text: text.trim().to_owned() })
        .collect()
}

fn questions(call: &Call) -> Vec<String> {
    let all = Raw(call.input.as_bytes()).field("questions").items();
    all.iter().filter_map(|it| Some(it.field("question").text()?.into_owned())).collect()
}

fn refusal(record: &Record, call: &Call, output: &str) -> Option<String> {
    let reason = match (record.feedback.text(), record.permission.field("decision").text()) {
        (Some(typed), _) => typed.into_owned(),
        (None, Some(decision)) if decision != "reject" => return None,
        // An MCP server chooses the whole text of its errors, so their wording proves nothing.
        (None, None) if call.name.starts_with("mcp__") => return None,
        _ => {
            let (opening, reason) = output.split_once("the user said:\n")?;
            is_refusal(opening).then(|| reason.to_owned())?
        }
    };
    // Claude Code writes this itself when the user leaves a form to talk it over.
    (!reason.starts_with("The user wants to clarify these questions")).then_some(reason)
}

fn form(result: Raw, questions: &[String], output: &str) -> Vec<(Option<String>, String)> {
    // The form closed by itself while the user was away.
    if result.field("afkTimeoutMs") != Raw::default() {
        return Vec::new();
    }
    let recorded: serde_json::Value = serde_json::from_slice(result.0).unwrap_or_default();
    let answer = |question: &String| {
        let (choice, note) = match recorded["answers"].is_object() {
            true => (
                recorded["answers"][question].as_str(),
                recorded["annotations"][question]["notes"].as_str(),
            ),
            false => worded(output, question, questions),
        };
        // Free text is recorded as both the choice and the note.
        let parts = [choice, note.filter(|it| Some(it.trim()) != choice.map(str::trim))]
            .into_iter()
            .flatten()
            .filter(|it| !it.is_empty() && *it != "(notes only)");
        (Some(question.clone()), Vec::from_iter(parts).join(": "))
    };
    let free_text = recorded["response"].as_str().or(output.strip_prefix("The user responded: "));
    let free_text = free_text.map(|text| (Some(questions.join(" ")), text.to_owned()));
    questions.iter().map(answer).chain(free_text).collect()
}

/// Reads the choice and the note in `"question"="choice" notes: note, "next question"=…`.
fn worded<'a>(
    output: &'a str,
    question: &str,
    all: &[String],
) -> (Option<&'a str>, Option<&'a str>) {
    let Some((_, rest)) = output.split_once(&format!("\"{question}\"=")) else {
        return (None, None);
    };
    let next = all.iter().filter_map(|it| rest.find(&format!(", \"{it}\"="))).min();
    let end = next.or_else(|| FORM_ENDINGS.iter().find_map(|ending| rest.rfind(ending)));
    let own = &rest[..end.unwrap_or(rest.len())];
    let (choice, note) =
        own.split_once(" notes: ").map_or((own, None), |(it, note)| (it, Some(note)));
    // Claude wrote the preview.
    let choice = choice.split(" selected preview:").next().unwrap_or(choice);
    (choice.strip_prefix('"').and_then(|it| Some(it.rsplit_once('"')?.0)), note)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    const TYPED: &str = "[a-zé][a-zé ,.=\"\n]{0,16}[a-z]";

    proptest! {
        #![proptest_config(ctxview_testing::seeded(256))]

        #[test]
        fn a_forms_answers_are_read_back_from_its_wording(typed in vec((TYPED, proptest::option::of(TYPED)), 1..4)) {
            let questions = Vec::from_iter((0..typed.len()).map(|at| format!("Question {at}?")));
            let pairs = questions.iter().zip(&typed).map(|(question, (choice, note))| {
                let note = note.as_ref().map(|it| format!(" notes: {it}")).unwrap_or_default();
                format!("\"{question}\"=\"{choice}\"{note}")
            });
            let output = format!("Answered: {}. You can now continue.", Vec::from_iter(pairs).join(", "));
            for (question, (choice, note)) in questions.iter().zip(&typed) {
                prop_assert_eq!(worded(&output, question, &questions), (Some(&**choice), note.as_deref()));
            }
        }
    }
}
