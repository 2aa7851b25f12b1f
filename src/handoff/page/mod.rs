//! The two pages that carry the work over: the note for a fresh session, and the card that follows
//! a compaction. Each is a set of sections that share a hook's room.

pub mod card;
mod fit;
pub mod note;
pub mod reread;
mod said;
mod sections;

use ctxview_digest::Masker;
use ctxview_digest::text::{clip, plain};
use ctxview_meter::text::is_unsafe;
pub use fit::length;

use crate::platform::Env;

const OWN_WORDS: &str = "## Where the work stands";
const TASK: &str = "## Task";
const PLAN: &str = "## Approved plan";
const REQUESTS: &str = "## Latest requests";
const SESSION: &str = "Session: ";

/// Makes a text fit to be shown and stored.
#[derive(Debug)]
pub struct Cleaner(Masker);

impl Cleaner {
    pub fn new(env: &Env) -> Self {
        Self(Masker::knowing(env.vars()))
    }

    /// With no secrets and no controls. It comes before any cut, since half of a secret is no
    /// longer recognised.
    pub fn text(&self, text: &str) -> String {
        let text = plain(text);
        let masked = self.0.clone().mask(&text);
        masked.trim().replace(|c| is_unsafe(c) && !matches!(c, '\n' | '\t'), "\n")
    }

    /// The same, as one line of at most `most` characters.
    pub fn line(&self, text: &str, most: usize) -> String {
        let words = Vec::from_iter(self.text(text).split_whitespace().take(most)).join(" ");
        clip(&words, most).into_owned()
    }
}

/// A code span that no run of backticks in the text can end.
pub fn code(text: &str) -> String {
    let (fence, pad) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// How a text is set off from the page around it, so that no line of it can pass for a heading.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Setting {
    /// As a quotation, which [`reread`] can take apart again.
    Quoted,
    /// Between fences, which leave each character as it was.
    Fenced,
}

impl Setting {
    fn apply(self, text: &str) -> String {
        let quoted =
            |line: &str| if line.is_empty() { ">".to_owned() } else { format!("> {line}") };
        match self {
            Self::Quoted => Vec::from_iter(text.lines().map(quoted)).join("\n"),
            Self::Fenced => format!("{0}\n{text}\n{0}", fence(text, 3)),
        }
    }
}
