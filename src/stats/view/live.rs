//! The list of `sessions`.

use ctxview_core::{Content, Reading};
use ctxview_meter::row::{self, Row};
use ctxview_meter::text::{Line, Tone};

use super::table::{Cell, Column, Kind};
use super::tables::short_id;
use super::words::count;
use crate::stats::live::Live;
use crate::term::Screen;

const COLUMNS: [Column; 8] = [
    ("Folder", Kind::Path, 0),
    ("Context", Kind::Text, 1),
    ("", Kind::Number, 0),
    ("Tokens", Kind::Number, 3),
    ("Headroom", Kind::Text, 0),
    ("State", Kind::Text, 2),
    ("Session", Kind::Text, 4),
    ("Model", Kind::Text, 5),
];
/// Below this many columns the meter is the row's middle size, and the headroom a bare figure.
const ROOMY: usize = 110;

/// With `most` lines, the sessions that do not fit are counted on the last one.
pub fn lines(sessions: &[Live], most: Option<usize>, screen: &Screen) -> Vec<Line> {
    if sessions.is_empty() {
        return screen.paragraph("No Claude Code session is running.", Tone::Plain);
    }
    let rows: Vec<_> = sessions.iter().map(|session| cells(session, screen)).collect();
    let mut lines = screen.table(&COLUMNS, &rows, screen.columns);
    if let Some(most @ 2..) = most.filter(|most| *most < lines.len()) {
        let hidden = lines.drain(most - 1..).count();
        lines.extend(screen.paragraph(&count(hidden as u64, "more session"), Tone::Dim));
    }
    lines
}

fn cells(session: &Live, screen: &Screen) -> Vec<Cell> {
    let is_roomy = screen.columns >= ROOMY;
    let meter = Row::plain(session.reading, screen.glyphs).meter(if is_roomy { 20 } else { 12 });
    let mut cells = vec![Cell::plain(screen.folder(Some(&session.folder))), Cell::Spans(meter)];
    cells.extend(figures(&session.reading, is_roomy));
    cells.extend([state(session), Cell::dim(short_id(&session.id)), Cell::dim(&session.model)]);
    cells
}

fn figures(reading: &Reading, is_roomy: bool) -> [Cell; 3] {
    let Some(fill) = reading.fill() else {
        let why = if reading.content == Content::Unreported { "no usage" } else { "no reply" };
        return [Cell::dim(""), Cell::dim(""), Cell::dim(why)];
    };
    let tone = |calm| Tone::of(fill.level(), calm);
    let headroom = if is_roomy { row::headroom(&fill) } else { fill.headroom().to_string() };
    [
        Cell::toned(fill.percent_text(), tone(Tone::Permission)),
        Cell::dim(format!("{}/{}", fill.held, fill.limit.window)),
        Cell::toned(headroom, tone(Tone::Dim)),
    ]
}

fn state(session: &Live) -> Cell {
    let status = session.status.as_deref().unwrap_or("idle");
    let time = session.idle_seconds.map(|seconds| match seconds {
        0..60 => format!(" {seconds}s"),
        60..3_600 => format!(" {}m", seconds / 60),
        3_600..172_800 => format!(" {}h", seconds / 3_600),
        _ => format!(" {}d", seconds / 86_400),
    });
    match status {
        "busy" => Cell::plain(status),
        // The client is asking the user something.
        "waiting" => Cell::toned(format!("{status}{}", time.unwrap_or_default()), Tone::Warning),
        _ => Cell::dim(format!("{status}{}", time.unwrap_or_default())),
    }
}
