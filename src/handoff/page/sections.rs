//! The sections that are one text or one list.

use ctxview_core::counted;

use super::fit::{Section, abridged};
use super::{Cleaner, OWN_WORDS, PLAN, Setting, TASK, code};
use crate::handoff::facts::{Facts, Failure, Pass, Reply, Step};

/// More items than this could not fit, however short.
const MOST_ITEMS: usize = 1_500;
const MOST_STEPS: usize = 5;
const LONGEST_REMARK: usize = 400;
const IN_DOUBT: &str = "; not run again since the last edits";

pub struct Sections<'a> {
    pub facts: &'a Facts,
    pub cleaner: &'a Cleaner,
    pub setting: Setting,
}

impl Sections<'_> {
    /// They are never cut, so the caller sets their room aside.
    pub fn own_words(&self, words: &str) -> String {
        match self.cleaner.text(words) {
            words if words.is_empty() => words,
            words => format!("{OWN_WORDS}\n\n{}\n\n", self.setting.apply(&words)),
        }
    }

    pub fn task(&self, floor: usize) -> Section<'static> {
        let Some(task) = self.facts.task.map(|at| &self.facts.said[at]) else {
            return Section::none();
        };
        let image = if task.has_media { ", with an image" } else { "" };
        let lead = format!("{TASK}\n\nThe user, {}{image}:", place(task.turn));
        self.text(floor, lead, &task.text, String::new())
    }

    pub fn plan(&self, floor: usize) -> Section<'static> {
        let Some(plan) = &self.facts.plan else { return Section::none() };
        let lead =
            format!("{PLAN}\n\nWritten by Claude, and approved by the user {}:", place(plan.turn));
        self.text(floor, lead, &plan.text, String::new())
    }

    pub fn reply(&self, floor: usize) -> Section<'static> {
        let Facts { reply: Some(reply), steps, said, .. } = self.facts else {
            return Section::none();
        };
        let mut after = String::new();
        if !steps.is_empty() {
            let last =
                steps[steps.len().saturating_sub(MOST_STEPS)..].iter().map(|step| self.step(step));
            let which = if steps.len() > MOST_STEPS { ", ending with" } else { "" };
            let last = Vec::from_iter(last).join("; ");
            after +=
                &format!("\n\nClaude then made {}{which}: {last}.", counted(steps.len(), "call"));
        }
        if let Some(turn) = said.last().and_then(|it| it.turn).filter(|turn| *turn >= reply.turn) {
            after += &format!("\n\nClaude has not yet replied to the user's words in turn {turn}.");
        }
        self.text(
            floor,
            format!("## Claude's last reply\n\nTurn {}:", reply.turn),
            &reply.text,
            after,
        )
    }

    pub fn earlier_reply(&self, floor: usize) -> Section<'static> {
        let Some(reply) = &self.facts.earlier_reply else { return Section::none() };
        let lead = format!("## An earlier reply of Claude's\n\nTurn {}:", reply.turn);
        self.text(floor, lead, &reply.text, String::new())
    }

    pub fn remarks(&self, floor: usize) -> Section<'static> {
        let line = |remark: &Reply| {
            let text = abridged(&self.cleaner.line(&remark.text, 4_000), LONGEST_REMARK);
            format!("Turn {}: {text}", remark.turn)
        };
        let heading = "## What Claude said before that, newest first";
        list(floor, heading, self.facts.remarks.iter().rev().map(line))
    }

    pub fn todos(&self, floor: usize) -> Section<'static> {
        let items = self.facts.todos.iter().map(|todo| {
            let state = if todo.is_begun { " (in progress)" } else { "" };
            format!("[ ] {}{state}", self.cleaner.line(&todo.text, 400))
        });
        list(floor, "## Open to-do items", items)
    }

    pub fn failures(&self, floor: usize) -> Section<'static> {
        list(
            floor,
            "## Commands that failed",
            self.facts.failures.iter().rev().map(|it| self.failure(it)),
        )
    }

    pub fn passes(&self, floor: usize) -> Section<'static> {
        list(floor, "## Checks that passed", self.facts.passes.iter().rev().map(|it| self.pass(it)))
    }

    pub fn commits(&self, floor: usize) -> Section<'static> {
        let items = self.facts.commits.iter().rev().map(|commit| self.cleaner.line(commit, 200));
        list(floor, "## Commits made, newest first", items)
    }

    pub fn files(&self, floor: usize) -> Section<'static> {
        let items = self.facts.files.iter().rev().enumerate().map(|(at, file)| {
            let state = if at < self.facts.uncommitted {
                " (edited since Claude's last commit)"
            } else {
                ""
            };
            code(&self.cleaner.line(file, 400)) + state
        });
        list(floor, "## Files changed", items)
    }

    fn text(&self, floor: usize, lead: String, text: &str, after: String) -> Section<'static> {
        let (text, setting) = (self.cleaner.text(text), self.setting);
        Section::growing(floor, text.len(), move |characters| {
            format!("{lead}\n{}{after}", setting.apply(&abridged(&text, characters)))
        })
    }

    fn step(&self, Step { tool, subject, trouble }: &Step) -> String {
        let trouble = trouble.map(|trouble| format!(" ({trouble})")).unwrap_or_default();
        code(&self.cleaner.line(&format!("{tool} {subject}"), 140)) + &trouble
    }

    fn pass(&self, pass: &Pass) -> String {
        let when = match pass.is_in_doubt {
            true => IN_DOUBT,
            false if self.facts.files.is_empty() => "",
            false => "; after the last edit",
        };
        let basis = if pass.is_status_hidden { "; judged by its output alone" } else { "" };
        format!(
            "{} (turn {}{when}{basis})",
            code(&self.cleaner.line(&pass.command, 120)),
            pass.turn
        )
    }

    fn failure(&self, failure: &Failure) -> String {
        let output = self.cleaner.text(&failure.output);
        let reasons =
            output.lines().take(3).map(|line| format!("\n  > {}", self.cleaner.line(line, 200)));
        let doubt = if failure.is_in_doubt { IN_DOUBT } else { "" };
        let command = code(&self.cleaner.line(&failure.command, 200));
        format!("{command} (turn {}{doubt}){}", failure.turn, String::from_iter(reasons))
    }
}

fn place(turn: Option<usize>) -> String {
    turn.map_or("in an earlier session".to_owned(), |turn| format!("in turn {turn}"))
}

/// The first of the items, as many as fit.
fn list(
    floor: usize,
    heading: &'static str,
    items: impl ExactSizeIterator<Item = String>,
) -> Section<'static> {
    let count = items.len();
    if count == 0 {
        return Section::none();
    }
    let items = Vec::from_iter(items.take(MOST_ITEMS));
    Section::growing(floor, items.len(), move |shown| {
        let more = (shown < count).then(|| format!("[… {} more left out …]", count - shown));
        let lines = items[..shown].iter().chain(&more).map(|item| format!("\n- {item}"));
        format!("{heading}\n{}", String::from_iter(lines))
    })
}
