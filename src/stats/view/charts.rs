//! The small parts that the reports are drawn from.

use std::path::Path;

use ctxview_meter::text::{Line, Tone};

use crate::term::{LongWords, Screen, from_home, wrap};

/// The room before the text of a labelled line.
const LABEL: usize = 16;

impl Screen {
    /// A text that hangs beside its label, or follows it on a narrow screen.
    pub fn labelled(&self, label: &str, text: &str, tone: Tone) -> Vec<Line> {
        if self.columns < 3 * LABEL {
            return self.paragraph(&format!("{label}: {text}"), tone);
        }
        let labels = [label].into_iter().chain(std::iter::repeat(""));
        let line = |(text, label)| Line::of(Tone::Dim, format!("{label:LABEL$}")).put(tone, text);
        wrap(text, self.columns - LABEL, LongWords::Keep).iter().zip(labels).map(line).collect()
    }

    /// A bar over this part of `room`. Anything above nothing is visible.
    pub fn bar(&self, part: f64, room: usize) -> Line {
        // Blocks that stop short of the cell's top keep one row's bar apart from the next.
        let cell = if self.glyphs.is_ascii() { "#" } else { "▆" };
        let cells = ((part * room as f64).round() as usize).max(usize::from(part > 0.0));
        Line::of(Tone::Permission, cell.repeat(cells.min(room)))
    }

    /// A cell for each height, from 0 to 1. Only nothing is blank.
    pub fn sparkline(&self, heights: impl Iterator<Item = f64>) -> Line {
        let levels = if self.glyphs.is_ascii() { " _.:-=+*#" } else { " ▁▂▃▄▅▆▇█" };
        let cell = |height: f64| levels.chars().nth((height * 8.0).ceil() as usize);
        Line::of(Tone::Permission, String::from_iter(heights.filter_map(cell)))
    }

    /// A folder, with `~` for the home folder.
    pub fn folder(&self, folder: Option<&str>) -> String {
        folder.map_or("unknown".to_owned(), |it| from_home(Path::new(it), self.home.as_deref()))
    }
}
