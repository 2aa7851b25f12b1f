//! The card that follows a compaction.

use ctxview_core::counted;

use super::fit::{Section, length, share};
use super::said::Words;
use super::sections::Sections;
use super::{Cleaner, Setting, code, reread};
use crate::handoff::facts::Facts;
use crate::handoff::{CARRIED, Delivery};
use crate::platform::{Env, shell};

/// At most `room` characters, or `None` with nothing to carry. Of a note that the session has
/// saved, it takes in what a card would not have.
pub fn write(facts: &Facts, note: Option<&str>, room: usize, env: &Env) -> Option<Delivery> {
    let cleaner = &Cleaner::new(env);
    let sections = Sections { facts, cleaner, setting: Setting::Fenced };
    let head = format!(
        "{CARRIED} from the transcript, at the user's wish, since a summary may lose them: what they said before the compaction, and where the work stood. \
         Requests that have been dealt with are among them.\n\n"
    );
    let foot = format!(
        "{} searches everything from before the compaction, tool results included, and `--turn N` in place of the words gives one turn whole.",
        code(&format!("{} recall WORDS", shell::own_command(env)))
    );
    let own_words = sections.own_words(&note.map(reread::own_words).unwrap_or_default());
    let of_note = |section| if note.is_some() { section } else { Section::none() };
    let said = Vec::from_iter(&facts.said);
    let by_claim = [
        Words::new("## The user's own words, oldest first", Setting::Fenced, &said, cleaner)
            .section(6_000),
        sections.plan(2_000),
        sections.todos(800),
        sections.files(500),
        of_note(sections.reply(1_000)),
        of_note(sections.failures(600)),
        of_note(sections.passes(300)),
        of_note(sections.commits(300)),
    ];
    let parts =
        share(by_claim, room.saturating_sub(length(&head) + length(&own_words) + length(&foot)));
    let names = [
        (!own_words.is_empty()).then(|| "the saved note".to_owned()),
        (!said.is_empty()).then(|| format!("your {}", counted(said.len(), "prompt"))),
        facts.plan.as_ref().map(|_| "the plan".to_owned()),
        (!facts.todos.is_empty()).then(|| counted(facts.todos.len(), "to-do item")),
        (!facts.files.is_empty())
            .then(|| format!("the names of {}", counted(facts.files.len(), "changed file"))),
    ];
    let names =
        Some(Vec::from_iter(names.into_iter().flatten())).filter(|names| !names.is_empty())?;
    let body = parts.concat();
    let cut =
        if body.contains(" left out") && body.contains("[… ") { ", abridged to fit" } else { "" };
    Some(Delivery {
        context: Some([head, own_words, body, foot].concat()),
        notice: format!("{CARRIED} {}{cut}", names.join(", ")),
    })
}
