//! The note that a fresh session starts from.

use std::path::Path;

use anyhow::ensure;

use super::fit::{length, share};
use super::said::Words;
use super::sections::Sections;
use super::{Cleaner, REQUESTS, SESSION, Setting, code};
use crate::handoff::facts::Facts;
use crate::platform::{Env, shell};

/// What is written for a note is never cut, so this much of it leaves room for the rest.
const LONGEST_OWN_WORDS: usize = 6_000;

/// Which session a note is about, and where it worked.
#[derive(Debug, Clone, Copy)]
pub struct Origin<'a> {
    pub session: &'a str,
    pub folder: Option<&'a Path>,
    pub branch: Option<&'a str>,
}

/// Markdown of at most `room` characters.
pub fn write(
    facts: &Facts,
    origin: Origin,
    own_words: &str,
    room: usize,
    env: &Env,
) -> anyhow::Result<String> {
    let cleaner = &Cleaner::new(env);
    let sections = Sections { facts, cleaner, setting: Setting::Quoted };
    let own_words = sections.own_words(own_words);
    let size = length(&own_words);
    ensure!(
        size <= LONGEST_OWN_WORDS,
        "the text takes {size} characters, and a note has room for {LONGEST_OWN_WORDS}; nothing was saved, so shorten it and run this again"
    );
    let (head, foot) = (head(origin, cleaner), foot(origin, cleaner, env));
    let later = Vec::from_iter(facts.said.iter().skip(facts.task.map_or(0, |task| task + 1)));
    // What came before a goal was set, or a note's task, is the user's word too.
    let before = facts.said.iter().take(facts.task.unwrap_or(0)).filter(|said| said.is_a_task());
    let said = Vec::from_iter(before.chain(later));
    let heading = format!(
        "{REQUESTS}\n\nThe user's own words, oldest first. Claude took each up as it came."
    );
    // By then a plan is the work's history, and the requests are the work.
    let is_plan_old = facts
        .plan
        .as_ref()
        .is_some_and(|plan| said.iter().filter(|it| it.turn > plan.turn).count() >= 8);
    let by_claim = [
        sections.task(if facts.plan.is_some() { 1_200 } else { 3_300 }),
        sections.plan(if is_plan_old { 1_200 } else { 3_400 }),
        sections.reply(4_000),
        Words::new(&heading, Setting::Quoted, &said, cleaner).section(if is_plan_old {
            6_000
        } else {
            3_300
        }),
        sections.todos(1_000),
        sections.failures(800),
        sections.passes(300),
        sections.commits(400),
        sections.files(700),
        sections.earlier_reply(1_000),
        sections.remarks(700),
    ];
    let [
        task,
        plan,
        reply,
        requests,
        todos,
        failures,
        passes,
        commits,
        files,
        earlier_reply,
        remarks,
    ] = share(by_claim, room.saturating_sub(length(&head) + size + length(&foot)));
    Ok([
        head,
        own_words,
        task,
        plan,
        requests,
        earlier_reply,
        reply,
        remarks,
        todos,
        failures,
        passes,
        commits,
        files,
        foot,
    ]
    .concat())
}

fn head(Origin { session, folder, branch }: Origin, cleaner: &Cleaner) -> String {
    let folder = folder.map(|folder| folder.to_string_lossy());
    let facts = [("Folder: ", folder.as_deref()), ("Branch: ", branch), (SESSION, Some(session))];
    let line = |(name, value): (&str, Option<&str>)| {
        Some(format!("{name}{}\n", code(&cleaner.line(value?, 300))))
    };
    format!("# Handoff\n\n{}\n", String::from_iter(facts.into_iter().filter_map(line)))
}

fn foot(origin: Origin, cleaner: &Cleaner, env: &Env) -> String {
    let id = cleaner.line(origin.session, 64);
    let is_uuid = id.len() == 36 && id.is_ascii();
    let recall = format!(
        "{} recall --session {}",
        shell::own_command(env),
        shell::quote(if is_uuid { &id[..8] } else { &id })
    );
    format!(
        "## More\n\n{} searches all of that session, and `--turn N` in place of the words gives one turn whole.\n",
        code(&format!("{recall} WORDS"))
    )
}
