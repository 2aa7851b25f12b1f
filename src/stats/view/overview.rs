//! The default view of `stats`: the spend and where it piles up, on one screen.

use ctxview_core::cost::{Dollars, grouped};
use ctxview_meter::text::{Line, Tone};
use jiff::civil::Date;

use super::table::{Cell, Kind};
use super::words::{self, count, percent};
use crate::stats::group::Row;
use crate::stats::overview::{LARGE_REQUEST, LONG_SESSION, Overview};
use crate::stats::tally::Tally;
use crate::term::Screen;

const PANEL_ROWS: usize = 5;
const PANEL_WIDTHS: (usize, usize) = (37, 60);
const PANEL_GAP: usize = 4;
const NARROWEST_TREND: usize = 8;

/// A small bar chart. Each row has a label, a size and the size as text.
struct Panel {
    title: &'static str,
    labels: Kind,
    rows: Vec<(String, f64, String)>,
}

pub fn lines(all: &Overview<'_>, screen: &Screen) -> Vec<Line> {
    let mut lines = screen.paragraph(&headline(all), Tone::Plain);
    lines.extend(trend(all, screen));

    let across = ((screen.columns + PANEL_GAP) / (PANEL_WIDTHS.0 + PANEL_GAP)).clamp(1, 3);
    let room = (screen.columns + PANEL_GAP) / across - PANEL_GAP;
    let mut panels = panels(all, screen);
    panels.truncate(2 * across.max(2));
    for side_by_side in panels.chunks(across) {
        lines.push(Line::default());
        lines.extend(beside(side_by_side, room.min(PANEL_WIDTHS.1), screen));
    }

    lines.push(Line::default());
    for (label, text, tone) in facts(all) {
        lines.extend(screen.labelled(label, &text, tone));
    }
    lines
}

fn headline(all: &Overview<'_>) -> String {
    let (requests, sessions) =
        (count(all.totals.requests, "request"), count(all.sessions as u64, "session"));
    match all.totals.known_cost() {
        Some(_) => {
            let (cost, basis) = (words::cost(&all.totals), words::basis(all.prices));
            format!("{cost} {basis}, for {requests} in {sessions}")
        }
        None => format!("{requests} in {sessions}, none with a known price"),
    }
}

/// The spend from the first day to the last, with several days to a cell if they do not fit.
fn trend(all: &Overview<'_>, screen: &Screen) -> Option<Line> {
    let days: Vec<_> =
        all.days.iter().filter_map(|row| Some((row.key.day?, row.tally.cost))).collect();
    let (first, last) = (days.first()?.0, days.last()?.0);
    let dim = |text: String| Line::of(Tone::Dim, text);
    if first == last {
        return Some(dim(format!("on {first}")));
    }
    let (start, end) = (dim(format!("Over time: {first} ")), dim(format!(" {last}")));
    let room = screen.columns.checked_sub(start.width() + end.width());
    let room = room.filter(|room| *room >= NARROWEST_TREND)?;
    let number = |day: Date| (day - first).get_days() as usize;
    let per_cell = (number(last) + 1).div_ceil(room);
    let mut cells = vec![Dollars::ZERO; number(last) / per_cell + 1];
    days.iter().for_each(|&(day, cost)| cells[number(day) / per_cell] += cost);
    let (most, wide) = (cells.iter().copied().max()?, (room / cells.len()).min(3));
    let heights = cells.iter().flat_map(|cost| std::iter::repeat_n(cost.share_of(most), wide));
    Some(start.join(screen.sparkline(heights)).join(end))
}

/// The most telling first, since a narrow screen shows only four.
fn panels(all: &Overview<'_>, screen: &Screen) -> Vec<Panel> {
    let spend = |label: String, tally: &Tally| {
        let share = tally.known_cost().map(|cost| percent(cost.share_of(all.totals.cost)));
        (label, tally.cost.amount(), share.unwrap_or_else(|| words::cost(tally)))
    };
    let by_size = all.sizes.iter().map(|row| spend(words::band(row.key), &row.tally));
    let each = all.sizes.iter().map(|Row { key, tally }| {
        let mean = tally.mean_cost().unwrap_or_default().amount();
        (words::band(*key), mean, words::mean_cost(tally))
    });
    let by_length = all.lengths.iter().map(|row| spend(words::band(row.key.band), &row.tally));
    let tools = all
        .tools
        .iter()
        .map(|row| (row.tool.to_owned(), row.tokens.0 as f64, format!("~{}", row.tokens)));
    let models = all.models.iter().map(|row| spend(row.key.model.to_owned(), &row.tally));
    let projects = all.projects.iter().map(|row| spend(screen.folder(row.key.project), &row.tally));

    let panels = [
        Panel::new("Spend by context size", Kind::Text, by_size),
        Panel::new("Cost of a request, by context size", Kind::Text, each),
        Panel::new("Spend by requests in the session", Kind::Text, by_length),
        Panel::new("Tokens that tools put in the context", Kind::Name, tools),
        Panel::new("Spend by model", Kind::Name, models),
        Panel::new("Spend by project", Kind::Path, projects),
    ];
    panels.into_iter().filter(|panel| !panel.rows.is_empty()).collect()
}

impl Panel {
    fn new(
        title: &'static str,
        labels: Kind,
        rows: impl Iterator<Item = (String, f64, String)>,
    ) -> Self {
        Self { title, labels, rows: rows.take(PANEL_ROWS).collect() }
    }

    fn lines(&self, room: usize, screen: &Screen) -> Vec<Line> {
        let largest = self.rows.iter().map(|(_, size, _)| *size).fold(0.0, f64::max);
        let cells = |(label, size, text): &(String, f64, String)| {
            vec![Cell::plain(label), Cell::plain(text), Cell::bar(*size, largest)]
        };
        let columns = [("", self.labels, 0), ("", Kind::Number, 0), ("", Kind::Bar, 0)];
        let rows: Vec<_> = self.rows.iter().map(cells).collect();
        [screen.paragraph(self.title, Tone::Dim), screen.table(&columns, &rows, room)].concat()
    }
}

fn beside(panels: &[Panel], room: usize, screen: &Screen) -> Vec<Line> {
    let mut lines = Vec::<Line>::new();
    for (place, panel) in panels.iter().enumerate() {
        let parts = panel.lines(room, screen);
        lines.resize(lines.len().max(parts.len()), Line::default());
        for (line, part) in lines.iter_mut().zip(parts) {
            *line = std::mem::take(line).padded(place * (room + PANEL_GAP)).join(part);
        }
    }
    lines
}

fn facts(all: &Overview<'_>) -> Vec<(&'static str, String, Tone)> {
    let mut facts = Vec::new();
    let mut add = |label, text| facts.push((label, text, Tone::Plain));
    if all.totals.cost > Dollars::ZERO {
        let (long, large) = (percent(all.long_session_share), percent(all.large_request_share));
        let sessions = count(all.long_sessions, "session");
        add(
            "Long sessions",
            match all.long_sessions {
                0 => format!("none has {LONG_SESSION} requests or more"),
                _ => {
                    format!("{long} of the spend, in {sessions} of {LONG_SESSION} requests or more")
                }
            },
        );
        add(
            "Large requests",
            format!("{large} of the spend, with {LARGE_REQUEST} tokens or more in the context"),
        );
    }
    if let Some(rate) = all.cache_hit_rate {
        let (sent, output) = (all.totals.charges.sent(), all.totals.charges.output);
        add(
            "Cache hits",
            format!("{} of {sent} input tokens; {output} tokens of output", percent(rate)),
        );
    }
    let compactions = &all.compactions;
    let size = compactions.typical_size.map(|size| format!(", typically at {size} tokens"));
    add(
        "Compactions",
        match compactions.count {
            0 => "none".to_owned(),
            total => format!(
                "{} ({} automatic){}",
                grouped(total as u64),
                grouped(compactions.automatic as u64),
                size.unwrap_or_default()
            ),
        },
    );
    facts.extend(saved(all));
    if !all.unpriced_models.is_empty() {
        facts.push(("Unpriced", words::unpriced(&all.unpriced_models, &all.totals), Tone::Warning));
    }
    facts
}

fn saved(all: &Overview<'_>) -> Option<(&'static str, String, Tone)> {
    let saved = all.saved.as_ref()?;
    let calls = count(saved.calls, "call");
    Some((
        "Saved",
        format!("~{} tokens by the savers, in {calls} on this machine", saved.tokens),
        Tone::Plain,
    ))
}

/// In place of any report, when the history has no request. `place` is where it was looked for.
pub fn nothing(all: &Overview<'_>, place: &str, screen: &Screen) -> Vec<Line> {
    let mut lines = screen.paragraph(&format!("No billed requests in {place}."), Tone::Plain);
    if let Some((label, text, tone)) = saved(all) {
        lines.extend(screen.labelled(label, &text, tone));
    }
    lines
}
