//! Cuts a text to a number of characters, at the end of a line where that costs little.

use std::ops::Range;

use ctxview_digest::text::first_units;

use crate::page::length;

/// About `width` characters that include the range `at`, with `…` where the text was cut.
pub fn around(
    text: &str,
    at: &Range<usize>,
    width: usize,
    [mut cut_before, mut cut_after]: [bool; 2],
) -> String {
    let (lead, mut used) = (width.saturating_sub(length(&text[at.clone()])) / 3, 0);
    let fits = |(_, c): &(usize, char)| {
        used += c.len_utf16();
        used <= lead
    };
    let from = text[..at.start]
        .char_indices()
        .rev()
        .take_while(fits)
        .last()
        .map_or(at.start, |(at, _)| at);
    let line = text[from..at.start].find('\n').filter(|_| from > 0);
    let start = line.map_or(from, |line| from + line + 1);
    let whole_lines = start + first_lines(&text[start..], width);
    let end = if whole_lines >= at.end {
        whole_lines
    } else {
        start + first_units(&text[start..], width)
    };
    (cut_before, cut_after) = (cut_before || start > 0, cut_after || end < text.len());
    let [before, after] = [cut_before, cut_after].map(|is_cut| if is_cut { "…" } else { "" });
    format!("{before}{}{after}", text[start..end].trim_matches('\n'))
}

/// Where the first `most` characters end, or the last whole line in them if it is near.
pub fn first_lines(text: &str, most: usize) -> usize {
    let end = first_units(text, most);
    let line = text[..end].rfind('\n').filter(|line| end < text.len() && *line > end / 2);
    line.map_or(end, |line| line + 1)
}
