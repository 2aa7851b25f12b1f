//! A handoff note as Markdown: short enough to start a session with, and with no secret in it.

use anyhow::{bail, ensure};
use ctxview_core::{Tokenizer, Tokens};
use ctxview_digest::Masker;
use ctxview_meter::text::{is_unsafe, one_line, truncate};
use serde::Serialize;

use super::facts::{Facts, Failure};
use crate::platform::Env;

/// Under 2,000, with room for the estimate to be wrong.
const BUDGET: Tokens = Tokens(1_800);
const OWN_WORDS_BUDGET: Tokens = Tokens(1_300);
const TASK: &str = "## Task";

#[derive(Debug, Serialize)]
pub struct Note {
    pub markdown: String,
    pub tokens: Tokens,
}

impl Note {
    /// `own_words` are kept whole. What comes from the transcript is cut until the note fits.
    pub fn write(facts: &Facts, own_words: &str, env: &Env) -> anyhow::Result<Self> {
        let masker = Masker::knowing(env.vars());
        let clean = |text: &str| {
            let masked = masker.clone().mask(text).into_owned();
            masked
                .chars()
                .filter(|c| matches!(c, '\n' | '\t') || !is_unsafe(*c))
                .collect::<String>()
                .trim()
                .to_owned()
        };
        let own_words = clean(own_words);
        let size = Tokenizer::Current.estimate(&own_words);
        ensure!(
            size <= OWN_WORDS_BUDGET,
            "the text is about {size} tokens, and a note has room for {OWN_WORDS_BUDGET}; nothing was saved, so shorten it and run this again"
        );

        for share in [100, 75, 50, 35, 20, 10, 5, 1] {
            let markdown =
                Writer { clean: &clean, share, sections: Vec::new() }.note(facts, &own_words);
            let tokens = Tokenizer::Current.estimate(&markdown);
            if tokens <= BUDGET {
                return Ok(Self { markdown, tokens });
            }
        }
        bail!("the note does not fit in {BUDGET} tokens; shorten the text and run this again")
    }
}

struct Writer<'a> {
    clean: &'a dyn Fn(&str) -> String,
    /// The percentage of their full length that texts and lists may have.
    share: usize,
    sections: Vec<String>,
}

impl Writer<'_> {
    fn note(mut self, facts: &Facts, own_words: &str) -> String {
        self.sections.push("# Handoff".to_owned());
        let branch = facts
            .branch
            .as_deref()
            .map(|name| format!("Branch: {}", code(&self.line(name, 2_000))));
        self.sections.extend(branch);
        if let Some(task) = &facts.task {
            let task = truncate(&(self.clean)(task), self.scaled(1_500), "…");
            self.section(
                TASK,
                task.lines().map(|line| format!("> {line}").trim_end().to_owned()).collect(),
            );
        }
        self.section("## Where the work stands", own_words.lines().map(str::to_owned).collect());

        let requests = self
            .newest(&facts.requests, 5)
            .iter()
            .map(|request| format!("- {}", self.line(request, 400)));
        self.section("## Latest requests", requests.collect());

        let shown = self.scaled(15).min(facts.todos.len());
        let todos = facts.todos[..shown].iter().map(|todo| {
            format!(
                "- [ ] {}{}",
                self.line(&todo.text, 200),
                if todo.is_begun { " (in progress)" } else { "" }
            )
        });
        self.section("## Open to-do items", todos.chain(more(facts.todos.len() - shown)).collect());

        let newest = self.newest(&facts.files, 30);
        let files = newest.iter().rev().map(|file| format!("- {}", code(&self.line(file, 600))));
        self.section(
            "## Files changed",
            files.chain(more(facts.files.len() - newest.len())).collect(),
        );

        let failures = self.newest(&facts.failures, 4).iter().map(|failure| self.failure(failure));
        self.section("## Commands that failed", failures.collect());
        self.sections.join("\n\n") + "\n"
    }

    fn failure(&self, failure: &Failure) -> String {
        let output = (self.clean)(&failure.output);
        let lines = || output.lines().map(str::trim).filter(|line| !line.is_empty());
        let is_telling = |line: &&str| {
            ["error", "fail", "panic"].iter().any(|word| line.to_ascii_lowercase().contains(word))
        };
        let reason = lines()
            .find(is_telling)
            .or(lines().next_back())
            .map(|line| format!(": {}", self.line(line, 200)));
        format!("- {}{}", code(&self.line(&failure.command, 240)), reason.unwrap_or_default())
    }

    fn section(&mut self, heading: &str, lines: Vec<String>) {
        self.sections
            .extend((!lines.is_empty()).then(|| format!("{heading}\n\n{}", lines.join("\n"))));
    }

    /// Masked before it is cut, since half of a secret is no longer recognised.
    fn line(&self, text: &str, columns: usize) -> String {
        let words = one_line(&(self.clean)(text)).split_whitespace().collect::<Vec<_>>().join(" ");
        truncate(&words, self.scaled(columns).max(40), "…")
    }

    fn newest<'list, T>(&self, list: &'list [T], count: usize) -> &'list [T] {
        &list[list.len().saturating_sub(self.scaled(count))..]
    }

    fn scaled(&self, full: usize) -> usize {
        (full * self.share).div_ceil(100)
    }
}

fn more(count: usize) -> Option<String> {
    (count > 0).then(|| format!("- and {count} more"))
}

/// A code span that no run of backticks in the text can end.
fn code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// The task of a note that a session started with, which is still the task at the next handoff.
pub fn task_in(note: &str) -> Option<String> {
    let lines = note.lines().skip_while(|line| *line != TASK).skip(2);
    let task: Vec<_> = lines
        .map_while(|line| line.strip_prefix('>'))
        .map(|line| line.strip_prefix(' ').unwrap_or(line))
        .collect();
    (!task.is_empty()).then(|| task.join("\n"))
}
