//! Sections of a text and summaries of command output.
//!
//! Nothing here touches a file, the clock or the environment.

mod secrets;

pub use secrets::{MASK, Masker, mask};

/// A pattern that is written in this crate. Classes and word boundaries are ASCII, which keeps the
/// search on the fast path whatever the text, and `^` and `$` go by lines.
fn pattern(source: &str) -> regex::bytes::Regex {
    let mut builder = regex::bytes::RegexBuilder::new(source);
    builder.unicode(false).multi_line(true).build().expect("the tests compile every pattern")
}
