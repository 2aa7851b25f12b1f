//! The lines that match a pattern, each with the declaration that holds it.

use regex::{Regex, RegexBuilder};
use serde::Serialize;

use super::leading::{Leading, Sieve};
use crate::file::{Codebase, SourceFile};
use crate::syntax::Span;
use crate::words;

/// The most bytes of one match that are given.
const LONGEST_MATCH: usize = 200;

/// A regular expression, which is matched against one line at a time.
#[derive(Debug, Clone)]
pub struct TextPattern(Regex);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}; to look for the text as it is written, add --fixed-strings")]
pub struct NotATextPattern(String);

impl TextPattern {
    pub fn new(pattern: &str, ignores_case: bool) -> Result<Self, NotATextPattern> {
        let mut builder = RegexBuilder::new(pattern);
        let built = builder.case_insensitive(ignores_case).multi_line(true).crlf(true).build();
        // The lines before the last draw the pattern, with a mark under it.
        let cause = |error: regex::Error| {
            let text = error.to_string();
            text.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
        };
        built.map(Self).map_err(|error| NotATextPattern(cause(error)))
    }

    /// The pattern that matches just this text.
    pub fn escape(text: &str) -> String {
        regex::escape(text)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Hit {
    pub path: String,
    /// The declaration that holds the line, with its first and last line.
    pub holder: Option<String>,
    pub holder_lines: Option<(u32, u32)>,
    pub line: u32,
    pub text: String,
}

/// Only the first `most` are kept.
pub fn grep(
    codebase: &impl Codebase,
    TextPattern(regex): &TextPattern,
    most: usize,
) -> Leading<Hit> {
    let sieve = Sieve::new(most);
    let counts = codebase.scan(
        |text| regex.is_match(text),
        |file| sieve.add(file, hits(file, regex).map(|hit| ((), hit))),
    );
    sieve.finish(&counts)
}

fn hits(file: &SourceFile, regex: &Regex) -> impl Iterator<Item = Hit> {
    let mut next = 0;
    (1..).zip(file.text.split_inclusive('\n')).filter_map(move |(line, text)| {
        let start = next;
        next += text.len();
        let found = regex.find(text.trim_end_matches(['\r', '\n']))?;
        // A declaration starts after its indent.
        let at = start + found.start().max(text.len() - text.trim_start().len());
        let end = words::boundary(text, found.end().min(found.start() + LONGEST_MATCH));
        let holder = file.holder(at as u32);
        Some(Hit {
            path: file.path.to_owned(),
            holder: holder.map(|holder| file.qualified(holder)),
            holder_lines: holder.map(|holder| (holder.line, holder.end_line)),
            line,
            text: file.snippet(Span::new(start + found.start(), start + end)),
        })
    })
}
