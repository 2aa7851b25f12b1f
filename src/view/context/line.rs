//! Styled lines, which a terminal, the details screen and the client's pane all draw.

use std::fmt::Display;

use serde::ser::{Serialize, SerializeMap, Serializer};
use unicode_segmentation::UnicodeSegmentation;

use crate::breakdown::Group;
use crate::host::theme::{Colour, Theme};
use crate::view::glyphs::Glyphs;
use crate::view::paint::Painter;
use crate::view::text::{one_line, truncate, width};

const BOLD: Colour = Colour { rgb: None, basic: "1" };

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ink {
    Plain,
    Strong,
    Dim,
    Warning,
    Error,
    Of(Group),
}

#[derive(Debug, Clone)]
pub struct Span {
    pub text: String,
    pub ink: Ink,
}

/// Text gets in through [`Line::put`] alone, which drops whatever could control a terminal.
#[derive(Debug, Default, Clone, serde::Serialize)]
pub struct Line(Vec<Span>);

/// The room and the characters that a view has.
#[derive(Debug, Clone, Copy)]
pub struct Canvas {
    pub columns: usize,
    pub glyphs: Glyphs,
}

impl Ink {
    /// The colour on a terminal, and the key of the client's theme that stands for it in the mod.
    pub const fn colour(self, theme: &Theme) -> Option<(Colour, &'static str)> {
        let [orange, teal] = if theme.is_light {
            [[191, 84, 38], [11, 127, 120]]
        } else {
            [[240, 151, 108], [76, 199, 187]]
        };
        Some(match self {
            Self::Plain | Self::Strong | Self::Of(Group::Unattributed) => return None,
            Self::Dim | Self::Of(Group::Free | Group::Reserve) => (theme.dim, "inactive"),
            Self::Warning => (theme.warning, "warning"),
            Self::Error => (theme.error, "error"),
            Self::Of(Group::Messages) => (theme.permission, "permission"),
            Self::Of(Group::System) => (Colour { rgb: Some(orange), basic: "35" }, "claude"),
            Self::Of(Group::Tools) => (Colour { rgb: Some(teal), basic: "36" }, "planMode"),
        })
    }
}

/// As the mod takes it.
impl Serialize for Span {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut span = out.serialize_map(None)?;
        span.serialize_entry("text", &self.text)?;
        match self.ink.colour(&Theme::named(None)) {
            Some((_, key)) => span.serialize_entry("color", key)?,
            None if self.ink == Ink::Strong => span.serialize_entry("bold", &true)?,
            None => {}
        }
        span.end()
    }
}

impl Line {
    pub fn of(ink: Ink, text: impl Display) -> Self {
        Self::default().put(ink, text)
    }

    pub fn put(mut self, ink: Ink, text: impl Display) -> Self {
        let text = one_line(&text.to_string());
        match self.0.last_mut() {
            Some(last) if last.ink == ink || text.trim().is_empty() => last.text += &text,
            _ => self.0.push(Span { text, ink }),
        }
        self
    }

    pub fn join(self, other: Self) -> Self {
        other.0.into_iter().fold(self, |line, span| line.put(span.ink, span.text))
    }

    pub fn spans(&self) -> &[Span] {
        &self.0
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|span| width(&span.text)).sum()
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|span| &*span.text).collect()
    }

    pub fn painted(&self, painter: &Painter) -> String {
        let paint = |Span { text, ink }: &Span| match ink.colour(&painter.theme) {
            Some((colour, _)) => painter.in_colour(text, colour),
            None if *ink == Ink::Strong => painter.in_colour(text, BOLD),
            None => text.clone(),
        };
        self.0.iter().map(paint).collect()
    }
}

impl Canvas {
    /// No view is laid out for fewer columns than this.
    pub const NARROWEST: usize = 24;

    pub fn pick<'a>(self, unicode: &'a str, ascii: &'a str) -> &'a str {
        if self.glyphs.is_ascii() { ascii } else { unicode }
    }

    pub fn symbol(self, group: Group) -> &'static str {
        match group {
            Group::System => self.pick("▲", "S"),
            Group::Tools => self.pick("◆", "T"),
            Group::Unattributed => self.pick("○", "?"),
            Group::Messages => self.pick("●", "M"),
            Group::Free => self.pick("·", "."),
            Group::Reserve => self.pick("×", "="),
        }
    }

    /// A text in exactly `columns`.
    pub fn cell(self, text: impl Display, columns: usize) -> String {
        let text = truncate(&one_line(&text.to_string()), columns, self.glyphs.ellipsis);
        let padding = columns - width(&text);
        text + &" ".repeat(padding)
    }

    /// A bar of `part / whole`, in exactly `columns`.
    pub fn bar(self, part: u64, whole: u64, columns: usize) -> String {
        let length = (part as f64 / whole.max(1) as f64 * columns as f64).ceil() as usize;
        self.cell(self.pick("━", "#").repeat(length.min(columns)), columns)
    }

    /// A line cut to fit, with no spaces at its end.
    pub fn fit(self, mut line: Line) -> Line {
        if let Some(last) = line.0.last_mut() {
            last.text.truncate(last.text.trim_end().len());
        }
        let mut room = self.columns;
        for span in &mut line.0 {
            let needed = width(&span.text);
            if needed > room {
                span.text = truncate(&span.text, room, self.glyphs.ellipsis);
            }
            room = room.saturating_sub(needed);
        }
        line
    }

    /// A text of any length, indented, and broken between words where it can be.
    pub fn wrap(self, ink: Ink, indent: usize, text: &str) -> Vec<Line> {
        let mut lines = Vec::new();
        for paragraph in text.lines().map(|line| one_line(&line.replace('\t', "    "))) {
            let words = paragraph.trim_start_matches(' ');
            let margin = (indent + paragraph.len() - words.len()).min(self.columns / 2);
            let room = self.columns - margin;
            let mut flush = |text: &mut String| {
                lines.push(self.fit(Line::of(ink, format_args!("{:margin$}{text}", ""))));
                text.clear();
            };
            let (mut current, mut used) = (String::new(), 0);
            for word in words.split_inclusive(' ') {
                let is_too_long = width(word.trim_end()) > room;
                for piece in if is_too_long { word.graphemes(true).collect() } else { vec![word] } {
                    if used > 0 && used + width(piece.trim_end()) > room {
                        flush(&mut current);
                        used = 0;
                    }
                    current += piece;
                    used += width(piece);
                }
            }
            flush(&mut current);
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NARROW: Canvas = Canvas { columns: 12, glyphs: Glyphs::BARS };

    #[test]
    fn wrapping_keeps_every_word_and_the_indentation() {
        let lines = NARROW.wrap(Ink::Plain, 0, "  one two three four\n\n日本語日本語日本語");
        assert_eq!(
            lines.iter().map(Line::text).collect::<Vec<_>>(),
            ["  one two", "  three four", "", "日本語日本語", "日本語"]
        );
    }

    #[test]
    fn a_line_is_cut_across_its_spans() {
        let line = Line::of(Ink::Dim, "12345678").put(Ink::Plain, "abcdefgh").put(Ink::Dim, "xyz");
        assert_eq!(NARROW.fit(line).text(), "12345678abc…");
    }
}
