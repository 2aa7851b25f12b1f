//! Text for a terminal: safe, narrow enough, and with its plurals.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// The columns that a text takes.
pub fn width(text: &str) -> usize {
    text.width()
}

/// Whether a character could move the cursor, start an escape sequence or reorder the line.
pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
}

/// A text as one harmless line: line breaks and tabs become spaces, and other controls go.
pub fn one_line(text: &str) -> String {
    let harmless = |c: char| if is_unsafe(c) { c.is_whitespace().then_some(' ') } else { Some(c) };
    text.chars().filter_map(harmless).collect()
}

/// JSON lets the eight-bit controls and the direction marks through, and terminals act on them.
pub fn harmless_json(json: &str) -> String {
    let mut safe = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        // A line break can only be between values.
        if is_unsafe(c) && c != '\n' {
            safe += &format!("\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe
}

/// The start of a text within `columns`, ending in `ellipsis` if it was cut.
pub fn truncate(text: &str, columns: usize, ellipsis: &str) -> String {
    if width(text) <= columns {
        return text.to_owned();
    }
    let Some(mut room) = columns.checked_sub(width(ellipsis)) else {
        return String::new();
    };
    let fits = |cluster: &&str| room.checked_sub(width(cluster)).map(|left| room = left).is_some();
    text.graphemes(true).take_while(fits).chain([ellipsis]).collect()
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_are_cut_whole() {
        assert_eq!(truncate("日本語の名前", 6, "…"), "日本…");
        assert_eq!(truncate("日本語", 6, "…"), "日本語");
    }

    #[test]
    fn json_keeps_its_meaning_without_raw_controls() {
        assert_eq!(harmless_json("[\n\"a\u{9b}é\"]"), "[\n\"a\\u009bé\"]");
    }

    #[test]
    fn controls_never_survive() {
        assert_eq!(one_line("a\x1b[31mb\nc\u{9b}d\u{202e}e"), "a[31mb cde");
    }
}
