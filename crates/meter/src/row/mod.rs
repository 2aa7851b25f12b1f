//! The row: a meter and its figures, in as many columns as there are.

mod figures;
mod glyphs;
mod segments;

use ctxview_core::{Cells, Content, Fill, Mode, Reading};
pub use figures::Figures;
pub use glyphs::Glyphs;
pub use segments::{Cache, Facts, RateLimit};

use crate::gauge::Snapshot;
use crate::options::Options;
use crate::text::{Line, Tone, truncate, width};

const METERS: [usize; 3] = [20, 12, 8];

type Part = (Tone, String);

#[derive(Debug)]
pub struct Row {
    reading: Reading,
    /// What the nudge has to say, in ever fewer words.
    notices: Vec<String>,
    extras: Vec<String>,
    glyphs: Glyphs,
}

impl Row {
    /// The meter and its figures alone.
    pub fn plain(reading: Reading, glyphs: Glyphs) -> Self {
        Self { reading, notices: Vec::new(), extras: Vec::new(), glyphs }
    }

    /// As the user's options have it.
    pub fn of(snapshot: &Snapshot, facts: &Facts, options: &Options, glyphs: Glyphs) -> Self {
        let notices = if options.nudge { facts.notices(snapshot, options) } else { Vec::new() };
        let extras = options
            .segments
            .iter()
            .filter_map(|segment| facts.text(*segment, snapshot, glyphs.ellipsis));
        let reading = options.spanned(snapshot.reading);
        Self { reading, notices, extras: extras.filter(|text| !text.is_empty()).collect(), glyphs }
    }

    /// The fullest form that fits.
    pub fn line(&self, columns: usize) -> Line {
        let Glyphs { separator, ellipsis, .. } = self.glyphs;
        let figures = self.figures();
        let fits = |(cells, parts): &(usize, Vec<Part>)| {
            let texts: usize = parts.iter().map(|(_, text)| width(text)).sum();
            cells + 1 + texts + (parts.len() - 1) * width(separator) <= columns
        };
        let Some((cells, parts)) = self.forms(&figures).into_iter().find(fits) else {
            let (tone, first) = &figures[0];
            let room = if self.reading.fill().is_some() { usize::MAX } else { columns };
            return Line::of(*tone, truncate(first, room, ellipsis));
        };
        let gaps = [" "].into_iter().chain(std::iter::repeat(separator));
        gaps.zip(parts).fold(self.meter(cells), |line, (gap, (tone, text))| {
            line.put(Tone::Dim, gap).put(tone, text)
        })
    }

    /// The meter's cells and what follows it, from the fullest form to the barest.
    fn forms(&self, figures: &[Part]) -> Vec<(usize, Vec<Part>)> {
        let notices = Vec::from_iter(self.notices.iter().map(|it| (Tone::Warning, it.clone())));
        let extras = Vec::from_iter(self.extras.iter().map(|it| (Tone::Dim, it.clone())));
        let fullest = notices.get(..1).unwrap_or_default();
        let with_extras = |count| (METERS[0], [figures, fullest, &extras[..count]].concat());
        let mut forms: Vec<_> = (1..=extras.len()).rev().map(with_extras).collect();
        let mut add = |parts: &[&[Part]]| forms.extend(METERS.map(|cells| (cells, parts.concat())));
        notices.chunks(1).for_each(|notice| add(&[figures, notice]));
        if let ([percent, _, headroom], [.., briefest]) = (figures, &notices[..]) {
            add(&[&[percent.clone(), headroom.clone(), briefest.clone()]]);
        }
        (1..=figures.len()).rev().for_each(|count| add(&[&figures[..count]]));
        forms
    }

    pub fn meter(&self, cells: usize) -> Line {
        let Cells { fill, free, reserve } = Cells::of(&self.reading, cells);
        let level = self.reading.fill().map(|fill| fill.level()).unwrap_or_default();
        Line::of(Tone::of(level, Tone::Permission), self.glyphs.fill.repeat(fill))
            .put(Tone::Dim, self.glyphs.free.repeat(free) + &self.glyphs.reserve.repeat(reserve))
    }

    /// What follows the meter, the part to be kept longest first.
    fn figures(&self) -> Vec<Part> {
        let Some(fill) = self.reading.fill() else {
            return vec![(Tone::Dim, absence(self.reading.content).to_owned())];
        };
        vec![
            (Tone::of(fill.level(), Tone::Permission), fill.percent_text()),
            (Tone::Dim, format!("{}/{} tokens", fill.held, fill.limit.window)),
            (Tone::of(fill.level(), Tone::Dim), headroom(&fill)),
        ]
    }
}

/// Why a reading has no figures.
pub fn absence(content: Content) -> &'static str {
    if content == Content::Unreported { "no usage reported" } else { "waiting for the first reply" }
}

pub fn headroom(fill: &Fill) -> String {
    match (fill.limit.mode, fill.headroom().tokens().is_zero()) {
        (Mode::Off, true) => "run /compact to continue".to_owned(),
        (Mode::Off, false) => format!("{} before the limit", fill.headroom()),
        (_, true) => "auto-compact next".to_owned(),
        (_, false) => format!("{} until auto-compact", fill.headroom()),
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
            let text = row.line(columns).text();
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
                .line(100)
                .spans()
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
