//! Helpers that prepare text to be shown.

use std::borrow::Cow;
use std::sync::LazyLock;

pub use ctxview_core::counted;
use regex::bytes::Regex;

use crate::pattern;

/// Escape sequences, control characters and the marks that reorder a line.
static NOT_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]",
        r"|\r\r?\n|\r|\xe2\x80[\xa8\xa9]|[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80[\xaa-\xae]|\xe2\x81[\xa6-\xa9]",
    ))
});

/// A text with no colours or controls, and `\n` for every kind of line ending. What a progress bar
/// would have overwritten becomes a line of its own.
pub fn plain(text: &str) -> Cow<'_, str> {
    let is_break = |found: &[u8]| matches!(found, [b'\r', ..] | [0xe2, 0x80, 0xa8 | 0xa9]);
    let replacement = |found: &regex::bytes::Captures| if is_break(&found[0]) { "\n" } else { "" };
    match NOT_TEXT.replace_all(text.as_bytes(), replacement) {
        Cow::Borrowed(_) => Cow::Borrowed(text),
        Cow::Owned(bytes) => Cow::Owned(String::from_utf8_lossy(&bytes).into_owned()),
    }
}

/// The start of a text within `most` characters, ending in `…` if it was cut.
pub fn clip(text: &str, most: usize) -> Cow<'_, str> {
    let mut rest = text.char_indices().skip(most.saturating_sub(1));
    match (rest.next(), rest.next()) {
        (Some((end, _)), Some(_)) => format!("{}…", &text[..end]).into(),
        _ => text.into(),
    }
}

/// The first character boundary at or after `at`.
pub fn boundary(text: &str, at: usize) -> usize {
    (at..text.len()).find(|at| text.is_char_boundary(*at)).unwrap_or(text.len())
}

/// Where the first `most` characters end, counted in UTF-16 as Claude Code counts them.
pub fn first_units(text: &str, most: usize) -> usize {
    let mut used = 0;
    let is_over = |(_, c): &(usize, char)| {
        used += c.len_utf16();
        used > most
    };
    text.char_indices().find(is_over).map_or(text.len(), |(at, _)| at)
}

/// The part of a line that leads up to `at`, within `most` bytes.
pub(crate) fn line_before(text: &str, at: usize, most: usize) -> &str {
    let before = &text[boundary(text, at.saturating_sub(most))..at];
    before.rsplit('\n').next().unwrap_or(before)
}

/// Whether a word is in a list that is divided by spaces, whatever its letter case.
pub fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_links_and_controls_go_and_every_line_ending_is_one() {
        let styled = "\x1b[1;31merror\x1b[0m\x1b(B \x1b]8;;file:///a\x07a\x1b]8;;\x1b\\\r\n1%\r\r2%\n\t\0\u{9b}\u{202e}é";
        assert_eq!(plain(styled), "error a\n1%\n\n2%\n\té");
    }

    #[test]
    fn a_clip_counts_characters_and_marks_only_a_cut() {
        assert_eq!(clip("日本語", 3), "日本語");
        assert_eq!(clip("日本語の", 3), "日本…");
    }
}
