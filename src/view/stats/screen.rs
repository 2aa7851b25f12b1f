//! The terminal that a report is drawn for: its width, its characters and its colours.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::env::Env;
use crate::host::global::Global;
use crate::host::paths;
use crate::host::settings::Settings;
use crate::options::Options;
use crate::view::glyphs::Glyphs;
use crate::view::paint::{self, Painter, Tone};
use crate::view::text::{one_line, width};

/// For output that goes to a pipe or a file.
const USUAL_COLUMNS: usize = 100;
/// The room before the text of a labelled line.
const LABEL: usize = 16;

/// A tone of the theme, or the terminal's own colour.
pub type Shade = Option<Tone>;
pub const PLAIN: Shade = None;
pub const DIM: Shade = Some(Tone::Dim);
pub const WARNING: Shade = Some(Tone::Warning);
const CHART: Shade = Some(Tone::Permission);

#[derive(Debug, Clone)]
pub struct Span {
    pub text: String,
    shade: Shade,
}

pub type Line = Vec<Span>;

impl Span {
    /// Drops whatever could control a terminal.
    pub fn new(text: impl AsRef<str>, shade: Shade) -> Self {
        Self { text: one_line(text.as_ref()), shade }
    }
}

impl From<paint::Span> for Span {
    fn from(span: paint::Span) -> Self {
        Self::new(span.text, Some(span.tone))
    }
}

#[derive(Debug)]
pub struct Screen {
    pub columns: usize,
    /// Of a terminal. A pipe or a file has no height.
    pub rows: Option<usize>,
    pub glyphs: Glyphs,
    painter: Painter,
    home: Option<PathBuf>,
}

impl Screen {
    pub fn of(env: &Env) -> Self {
        let is_terminal = io::stdout().is_terminal();
        let size = is_terminal.then(crossterm::terminal::size).and_then(Result::ok);
        let size = size.filter(|(columns, rows)| *columns > 0 && *rows > 0);
        let (columns, rows) = size.map(|(columns, rows)| (columns.into(), rows.into())).unzip();
        let stated = || env.var("COLUMNS")?.parse().ok().filter(|columns| *columns > 0);
        let settings = Settings::load(env, &env.cwd);
        let theme = settings.theme().map(str::to_owned);
        let theme = theme.or_else(|| Global::read(&paths::global_config(env)).theme);
        Self {
            columns: columns.or_else(stated).unwrap_or(USUAL_COLUMNS),
            rows,
            glyphs: Glyphs::of(Options::load(env, &settings).glyphs, env),
            painter: Painter::new(env, theme.as_deref()).only_if(is_terminal),
            home: env.home.clone(),
        }
    }

    pub fn print(&self, out: &mut impl Write, lines: &[Line]) -> Result<()> {
        lines.iter().try_for_each(|line| Ok(writeln!(out, "{}", self.paint(line))?))
    }

    /// Draws over what the terminal shows. Nothing is switched on that would have to be undone.
    pub fn redraw(&self, out: &mut impl Write, lines: &[Line]) -> Result<()> {
        let (home, clear_line, clear_below) = ("\x1b[H", "\x1b[2K", "\x1b[J");
        let frame = lines.iter().map(|line| format!("{clear_line}{}\n", self.paint(line)));
        Ok(write!(out, "{home}{}{clear_below}", String::from_iter(frame))?)
    }

    fn paint(&self, line: &[Span]) -> String {
        let paint = |Span { text, shade }: &Span| {
            shade.map_or_else(|| text.clone(), |tone| self.painter.in_tone(text, tone))
        };
        line.iter().map(paint).collect()
    }

    pub fn paragraph(&self, text: &str, shade: Shade) -> Vec<Line> {
        wrap(text, self.columns).iter().map(|line| vec![Span::new(line, shade)]).collect()
    }

    /// A text that hangs beside its label, or follows it on a narrow screen.
    pub fn labelled(&self, label: &str, text: &str, shade: Shade) -> Vec<Line> {
        if self.columns < 3 * LABEL {
            return self.paragraph(&format!("{label}: {text}"), shade);
        }
        let labels = [label].into_iter().chain(std::iter::repeat(""));
        let line =
            |(text, label)| vec![Span::new(format!("{label:LABEL$}"), DIM), Span::new(text, shade)];
        wrap(text, self.columns - LABEL).iter().zip(labels).map(line).collect()
    }

    /// A bar over this part of `room`. Anything above nothing is visible.
    pub fn bar(&self, part: f64, room: usize) -> Span {
        // Blocks that stop short of the cell's top keep one row's bar apart from the next.
        let cell = if self.glyphs.is_ascii() { "#" } else { "▆" };
        let cells = ((part * room as f64).round() as usize).max(usize::from(part > 0.0));
        Span::new(cell.repeat(cells.min(room)), CHART)
    }

    /// A cell for each height, from 0 to 1. Only nothing is blank.
    pub fn sparkline(&self, heights: impl Iterator<Item = f64>) -> Span {
        let levels = if self.glyphs.is_ascii() { " _.:-=+*#" } else { " ▁▂▃▄▅▆▇█" };
        let cell = |height: f64| levels.chars().nth((height * 8.0).ceil() as usize);
        Span::new(String::from_iter(heights.filter_map(cell)), CHART)
    }

    /// A folder, with `~` for the home folder.
    pub fn folder(&self, folder: Option<&str>) -> String {
        let Some(folder) = folder else { return "unknown".to_owned() };
        let in_home = self.home.as_ref().and_then(|home| Path::new(folder).strip_prefix(home).ok());
        let short = |rest: &Path| PathBuf::from_iter(Path::new("~").iter().chain(rest));
        in_home.map_or_else(|| folder.to_owned(), |rest| short(rest).display().to_string())
    }
}

/// A word that is longer than a line is left whole, so that a path can still be copied.
fn wrap(text: &str, room: usize) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| width(line) + 1 + width(word) <= room) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
