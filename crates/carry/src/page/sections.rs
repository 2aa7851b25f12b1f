//! The sections that hold one text or one list.

use ctxview_core::counted;
use ctxview_digest::{Cleaner, Masked};
use ctxview_meter::text::one_line;

use super::fit::{Section, abridged};
use super::markdown::{Style, code};
use super::prompts::label;
use crate::history::{History, Plan, Reply, Run, Said, Step};
use crate::marks::{PINS, PLAN, STATE, TASK};
use crate::pins::Pins;

/// More items than this cannot fit, however short they are.
const MOST_ITEMS: usize = 1_000;
const LAST_STEPS: usize = 5;
const LAST_LINES: usize = 5;

pub struct Sections<'a> {
    pub history: &'a History<'a>,
    pub cleaner: &'a Cleaner,
    pub style: Style,
}

impl Sections<'_> {
    /// The text on where the work stands. It is never cut, so the caller sets its room aside.
    pub fn state(&self, words: &str) -> String {
        match self.cleaner.text(words.trim()) {
            words if words.is_empty() => String::new(),
            words => format!("{STATE}\n\n{}\n\n", self.style.apply(&words)),
        }
    }

    pub fn pins(&self, Pins { pins, .. }: &Pins) -> Section<'static> {
        if pins.is_empty() {
            return Section::none();
        }
        let all = Vec::from_iter(pins.iter().map(|it| format!("Pin {}: {}", it.number, it.text)));
        let lead = format!("{PINS}\n\nThe user pinned these as standing instructions:");
        self.text(5_000, lead, &all.join("\n\n"), None)
    }

    pub fn task(&self, floor: usize, task: &Said) -> Section<'static> {
        let lead =
            format!("{TASK}\n\nThe user began with this. Later requests may have replaced it.\n\n");
        self.text(floor, lead + &label(task, self.cleaner) + ":", &task.text, task.turn)
    }

    pub fn summary(&self, floor: usize, summary: &str) -> Section<'static> {
        let lead = "## Before this transcript\n\nThe earlier prompts are not at hand. Claude summarised them like this:";
        self.text(floor, lead.to_owned(), summary, None)
    }

    pub fn plan(&self, floor: usize, plan: &Plan) -> Section<'static> {
        let approval = format!("Claude wrote it, and the user approved it {}", place(plan.turn));
        let lead = match self.history.plan_in_hand() {
            Some(_) => format!("{PLAN}\n\n{approval}. Part or all of it may be done:"),
            None => format!(
                "## An earlier plan\n\n{approval}. The user has written again since, so it may be finished or set aside:"
            ),
        };
        self.text(floor, lead, &plan.text, plan.turn)
    }

    pub fn last_reply(&self, floor: usize, reply: &Reply, steps: &[Step]) -> Section<'static> {
        let mut after = String::new();
        if !steps.is_empty() {
            let last =
                steps[steps.len().saturating_sub(LAST_STEPS)..].iter().map(|step| self.step(step));
            let which = if steps.len() > LAST_STEPS { ", ending with" } else { "" };
            let last = Vec::from_iter(last).join("; ");
            after +=
                &format!("\n\nClaude then made {}{which}: {last}.", counted(steps.len(), "call"));
        }
        if reply.prompts_since > 0 {
            after += "\n\nThe user's last words came after this reply.";
        }
        let lead = format!("## Claude's last reply\n\nWritten {}:", place(reply.turn));
        quotation(floor, [lead, after], self.cleaner.text(&reply.text), self.style, reply.turn)
    }

    pub fn earlier_reply(&self, floor: usize, reply: &Reply) -> Section<'static> {
        let lead = format!("## An earlier reply of Claude's\n\nWritten {}:", place(reply.turn));
        self.text(floor, lead, &reply.text, reply.turn)
    }

    /// The open to-do items for which `is_wanted` holds.
    pub fn todos(&self, floor: usize, is_wanted: impl Fn(&str) -> bool) -> Section<'static> {
        let todos = &self.history.work.todos;
        let items = Vec::from_iter(todos.open().filter(|todo| is_wanted(&todo.text)));
        let heading =
            format!("## Open to-do items\n\nAs Claude last recorded them, {}:", place(todos.turn));
        self.list(floor, heading, &items, |todo| {
            format!(
                "[ ] {}{}",
                self.cleaner.line(&todo.text, 400),
                if todo.is_begun { " (in progress)" } else { "" }
            )
        })
    }

    pub fn runs(&self, floor: usize, runs: &[Run]) -> Section<'static> {
        let heading = "## Recent builds, tests and failed commands\n\nThe last finished run of each and any later background run, newest first, with their last lines:";
        self.list(floor, heading.to_owned(), runs, |run| {
            // Only the end of a huge output is cleaned.
            let output = self
                .cleaner
                .part(run.output, run.output.len().saturating_sub(4_000)..run.output.len());
            let lines = Vec::from_iter(output.lines().filter(|it| !it.trim().is_empty()));
            let (earlier, last) = lines.split_at(lines.len().saturating_sub(LAST_LINES));
            let is_cut = !earlier.is_empty() || run.output.len() > 4_000;
            let shown = is_cut.then_some(&"[… earlier lines left out …]").into_iter().chain(last);
            let quoted = shown.map(|line| format!("\n  > {}", self.cleaner.line(line, 200)));
            let command = one_line(&self.cleaner.text(run.command.trim()).replace('\n', " ↵ "));
            let edits = if run.is_before_an_edit { ", before later edits" } else { "" };
            let (command, ending) = (code(&abridged(&command, 200, None)), &run.ending);
            format!("{command} {}{edits}: {ending}{}", place(run.turn), String::from_iter(quoted))
        })
    }

    pub fn commits(&self, floor: usize, source: &str, commits: &[String]) -> Section<'static> {
        let heading = format!("## Commits\n\n{source}");
        self.list(floor, heading, commits, |commit| self.cleaner.line(commit, 200).to_string())
    }

    /// Each file comes with a remark, which may be empty.
    pub fn files(&self, floor: usize, source: &str, files: &[(&str, &str)]) -> Section<'static> {
        let heading = format!("## Files changed\n\n{source}");
        self.list(floor, heading, files, |(file, remark)| {
            code(&self.cleaner.line(file, 400)) + remark
        })
    }

    fn text(
        &self,
        floor: usize,
        lead: String,
        text: &str,
        turn: Option<usize>,
    ) -> Section<'static> {
        quotation(floor, [lead, String::new()], self.cleaner.text(text), self.style, turn)
    }

    /// The first of the items, as many as fit.
    fn list<T>(
        &self,
        floor: usize,
        heading: String,
        items: &[T],
        text: impl Fn(&T) -> String,
    ) -> Section<'static> {
        let count = items.len();
        if count == 0 {
            return Section::none();
        }
        let items = Vec::from_iter(items.iter().take(MOST_ITEMS).map(text));
        Section::growing(floor, items.len(), move |shown| {
            let more = (shown < count).then(|| format!("[… {} more left out …]", count - shown));
            let lines = items[..shown].iter().chain(&more).map(|item| format!("\n- {item}"));
            format!("{heading}{}", String::from_iter(lines))
        })
    }

    fn step(&self, step: &Step) -> String {
        let trouble = step.trouble().map(|trouble| format!(" ({trouble})")).unwrap_or_default();
        let call = format!("{} {}", step.call.name, self.history.relative(&step.call.subject()));
        code(&self.cleaner.line(&call, 140)) + &trouble
    }
}

/// A section of one text, which loses its middle when there is too little room.
pub fn quotation(
    floor: usize,
    [lead, after]: [String; 2],
    text: Masked,
    style: Style,
    turn: Option<usize>,
) -> Section<'static> {
    Section::growing(floor, text.len(), move |characters| {
        format!("{lead}\n{}{after}", style.apply(&abridged(&text, characters, turn)))
    })
}

fn place(turn: Option<usize>) -> String {
    turn.map_or("in an earlier session".to_owned(), |turn| format!("in turn {turn}"))
}

pub fn unreadable_sentence(lines: usize) -> Option<String> {
    (lines > 0).then(|| {
        let lines = counted(lines, "line");
        format!("{lines} of the transcript could not be read (damaged, or over 64 MB), so something may be missing.")
    })
}
