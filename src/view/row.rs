//! The row: a meter and its figures, in as many columns as there are.

use ctxview_core::{Cells, Content, Fill, Mode, Reading};

use super::glyphs::Glyphs;
use super::paint::{Span, Tone};
use super::segments::Facts;
use super::text::{one_line, truncate, width};
use crate::options::{self, NudgeOn, Options};

const METERS: [usize; 3] = [20, 12, 8];
const LONGEST_EXTRA: usize = 40;

#[derive(Debug)]
pub struct Row {
    reading: Reading,
    extras: Vec<String>,
    glyphs: Glyphs,
}

impl Row {
    /// The meter and its figures alone.
    pub fn plain(reading: Reading, glyphs: Glyphs) -> Self {
        Self { reading, extras: Vec::new(), glyphs }
    }

    /// As the user's options have it.
    pub fn of(facts: &Facts, options: &Options, glyphs: Glyphs) -> Self {
        let snapshot = facts.snapshot;
        let held = snapshot.reading.fill().map(|fill| fill.held.tokens());
        let size = match options.nudge_on {
            NudgeOn::Live => held,
            NudgeOn::Peak => Some(snapshot.peak),
            NudgeOn::Total => held.map(|held| held + snapshot.subagents),
        };
        let rung = size.filter(|_| options.nudge).and_then(|size| options.ladder().rung(size));
        let segments = options.segments.iter().filter_map(|segment| (segment.text)(facts));
        let extras = rung.map(|rung| rung.to_string()).into_iter().chain(segments);
        let extras =
            extras.map(|text| truncate(one_line(&text).trim(), LONGEST_EXTRA, glyphs.ellipsis));
        let reading = match options.span {
            options::Span::Model => snapshot.reading,
            options::Span::Compaction => snapshot.reading.over_compaction_window(),
        };
        Self { reading, extras: extras.filter(|text| !text.is_empty()).collect(), glyphs }
    }

    /// The fullest form that fits.
    pub fn spans(&self, columns: usize) -> Vec<Span> {
        let figures = self.figures();
        let essential = figures.len();
        let extras = self.extras.iter().map(|text| Span::new(text, Tone::Dim));
        let parts: Vec<_> = figures.into_iter().chain(extras).collect();

        let with_extras = (essential + 1..=parts.len()).rev().map(|count| (METERS[0], count));
        let without = (1..=essential).rev().flat_map(|count| METERS.map(|cells| (cells, count)));
        let needs = |cells: usize, parts: &[Span]| {
            cells
                + 1
                + parts.iter().map(|part| width(&part.text)).sum::<usize>()
                + (parts.len() - 1) * width(self.glyphs.separator)
        };
        let Some((cells, count)) = with_extras
            .chain(without)
            .find(|(cells, count)| needs(*cells, &parts[..*count]) <= columns)
        else {
            let first = &parts[0];
            let text = if self.reading.fill().is_some() {
                first.text.clone()
            } else {
                truncate(&first.text, columns, self.glyphs.ellipsis)
            };
            return vec![Span::new(text, first.tone)];
        };

        let mut spans = self.meter(cells);
        for (at, part) in parts.into_iter().take(count).enumerate() {
            push(
                &mut spans,
                Span::new(if at == 0 { " " } else { self.glyphs.separator }, Tone::Dim),
            );
            push(&mut spans, part);
        }
        spans
    }

    pub fn meter(&self, cells: usize) -> Vec<Span> {
        let Cells { fill, free, reserve } = Cells::of(&self.reading, cells);
        let tone = Tone::of(
            self.reading.fill().map(|fill| fill.level()).unwrap_or_default(),
            Tone::Permission,
        );
        let rest = self.glyphs.free.repeat(free) + &self.glyphs.reserve.repeat(reserve);
        let spans = [Span::new(self.glyphs.fill.repeat(fill), tone), Span::new(rest, Tone::Dim)];
        spans.into_iter().filter(|span| !span.text.is_empty()).collect()
    }

    /// What follows the meter, the part to be kept longest first.
    fn figures(&self) -> Vec<Span> {
        match (self.reading.fill(), self.reading.content) {
            (Some(fill), _) => vec![
                Span::new(fill.percent_text(), Tone::of(fill.level(), Tone::Permission)),
                Span::new(format!("{}/{} tokens", fill.held, fill.limit.window), Tone::Dim),
                Span::new(headroom(&fill), Tone::of(fill.level(), Tone::Dim)),
            ],
            (None, Content::Unreported) => vec![Span::new("no usage reported", Tone::Dim)],
            (None, _) => vec![Span::new("waiting for the first reply", Tone::Dim)],
        }
    }
}

pub fn headroom(fill: &Fill) -> String {
    match (fill.limit.mode, fill.headroom().tokens().is_zero()) {
        (Mode::Off, true) => "run /compact to continue".to_owned(),
        (Mode::Off, false) => format!("{} before the limit", fill.headroom()),
        (_, true) => "auto-compact next".to_owned(),
        (_, false) => format!("{} until auto-compact", fill.headroom()),
    }
}

/// Neighbours of one tone become one span.
fn push(spans: &mut Vec<Span>, span: Span) {
    match spans.last_mut().filter(|last| last.tone == span.tone) {
        Some(last) => last.text.push_str(&span.text),
        None => spans.push(span),
    }
}

#[cfg(test)]
mod tests {
    use ctxview_core::threshold::{Fallback, Rules};
    use ctxview_core::{Figure, Tokens};

    use super::*;

    fn row(content: Content) -> Row {
        let limit = Rules::of_model(Figure::Exact(Tokens(200_000)), Fallback::WholeWindow).limit();
        Row::plain(Reading { content, limit }, Glyphs::BARS)
    }

    /// Each form that the row takes as it loses one column after another.
    fn forms(row: &Row, down_to: usize) -> Vec<String> {
        let at = |columns| {
            let text: String = row.spans(columns).into_iter().map(|span| span.text).collect();
            assert!(width(&text) <= columns, "{text} in {columns}");
            text
        };
        let mut forms: Vec<_> = (down_to..120).rev().map(at).collect();
        forms.dedup();
        forms
    }

    #[test]
    fn extras_go_first_then_cells_then_the_headroom_then_the_tokens() {
        let extras = vec!["Opus".to_owned(), "日本語".to_owned()];
        let row = Row { extras, ..row(Content::exact(Tokens(84_100), Tokens::ZERO)) };
        let expected = [
            "▰▰▰▰▰▰▰▰▱▱▱▱▱▱▱▱▱▰▰▰ 42% · 84.1k/200k tokens · 82.9k until auto-compact · Opus · 日本語",
            "▰▰▰▰▰▰▰▰▱▱▱▱▱▱▱▱▱▰▰▰ 42% · 84.1k/200k tokens · 82.9k until auto-compact · Opus",
            "▰▰▰▰▰▰▰▰▱▱▱▱▱▱▱▱▱▰▰▰ 42% · 84.1k/200k tokens · 82.9k until auto-compact",
            "▰▰▰▰▰▱▱▱▱▱▰▰ 42% · 84.1k/200k tokens · 82.9k until auto-compact",
            "▰▰▰▱▱▱▱▰ 42% · 84.1k/200k tokens · 82.9k until auto-compact",
            "▰▰▰▰▰▰▰▰▱▱▱▱▱▱▱▱▱▰▰▰ 42% · 84.1k/200k tokens",
            "▰▰▰▰▰▱▱▱▱▱▰▰ 42% · 84.1k/200k tokens",
            "▰▰▰▱▱▱▱▰ 42% · 84.1k/200k tokens",
            "▰▰▰▰▰▰▰▰▱▱▱▱▱▱▱▱▱▰▰▰ 42%",
            "▰▰▰▰▰▱▱▱▱▱▰▰ 42%",
            "▰▰▰▱▱▱▱▰ 42%",
            "42%",
        ];
        assert_eq!(forms(&row, 3), expected);
    }

    #[test]
    fn with_nothing_to_go_on_the_meter_has_no_fill_and_still_never_wraps() {
        assert_eq!(
            forms(&row(Content::Awaited), 1)[0],
            "▱▱▱▱▱▱▱▱▱▱▱▱▱▱▱▱▱▰▰▰ waiting for the first reply"
        );
    }

    #[test]
    fn the_headroom_is_dim_until_the_level_rises() {
        let tones = |held| {
            row(Content::exact(Tokens(held), Tokens::ZERO))
                .spans(100)
                .iter()
                .map(|span| span.tone)
                .collect::<Vec<_>>()
        };
        assert_eq!(tones(50_000), [Tone::Permission, Tone::Dim, Tone::Permission, Tone::Dim]);
        assert_eq!(
            tones(110_000),
            [Tone::Warning, Tone::Dim, Tone::Warning, Tone::Dim, Tone::Warning]
        );
        assert_eq!(tones(150_000), [Tone::Error, Tone::Dim, Tone::Error, Tone::Dim, Tone::Error]);
    }
}
