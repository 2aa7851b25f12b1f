//! The compaction windows of `calibrate`: cost against compactions, the advice and its assumptions.

use ctxview_core::cost::{Dollars, grouped};
use ctxview_meter::text::{Line, Tone};

use super::table::{Cell, Column, Kind};
use super::words::{count, percent, roughly};
use crate::stats::windows::{Replayed, WORTH_COMPACTING, Windows};
use crate::term::Screen;

const COLUMNS: [Column; 7] = [
    ("Window", Kind::Number, 0),
    ("Compacts at", Kind::Number, 5),
    ("Compactions", Kind::Number, 0),
    ("Cost", Kind::Number, 0),
    ("", Kind::Number, 3),
    ("", Kind::Bar, 4),
    ("", Kind::Text, 2),
];

/// `model` is the dearest, whose sizes the rows give.
pub fn lines(all: &Windows, model: &str, screen: &Screen) -> Vec<Line> {
    let Some(now) = all.window_now else { return Vec::new() };
    let mut shown = all.windows.clone();
    // Past the size that no session reaches, every row is the same.
    shown.dedup_by(|row, before| {
        row.cost_usd == before.cost_usd && row.compactions == before.compactions && *row != now
    });
    if !shown.contains(&now) {
        shown.insert(shown.partition_point(|row| row.threshold <= now.threshold), now);
    }
    let dearest = shown.iter().filter_map(|row| row.cost_usd).max().unwrap_or_default();
    let rows: Vec<_> = shown.iter().map(|it| row(it, &now, dearest, all)).collect();
    let mut lines = screen.table(&COLUMNS, &rows, screen.columns);
    lines.push(Line::default());
    lines.extend(advice(all, &now, model).iter().flat_map(|it| screen.paragraph(it, Tone::Plain)));
    lines.extend(screen.paragraph(&assumptions(all), Tone::Dim));
    lines
}

fn row(it: &Replayed, now: &Replayed, dearest: Dollars, all: &Windows) -> Vec<Cell> {
    let change = it.cost_usd.zip(now.cost_usd).map(|(cost, now)| {
        match (100.0 * cost.share_of(now) - 100.0).round() {
            change if change == 0.0 || now == Dollars::ZERO => String::new(),
            change => format!("{change:+}%"),
        }
    });
    let note = match all.best() {
        _ if it == now => Cell::dim("now"),
        Some(best) if it == best => Cell::plain("recommended"),
        _ => Cell::dim(""),
    };
    // With no window chosen, some models run to the end of their own.
    let window = match it.threshold < it.window {
        _ if it == now && all.is_off => "off".to_owned(),
        true => it.window.to_string(),
        false => "unset".to_owned(),
    };
    vec![
        Cell::plain(window),
        Cell::dim(it.threshold),
        Cell::plain(format!("~{}", grouped(it.compactions))),
        Cell::plain(it.cost_usd.map_or("unpriced".to_owned(), roughly)),
        Cell::dim(change.unwrap_or_default()),
        Cell::bar(it.cost_usd.unwrap_or_default().amount(), dearest.amount()),
        note,
    ]
}

fn advice(all: &Windows, now: &Replayed, model: &str) -> Vec<String> {
    let Some(cost) = now.cost_usd else {
        return vec!["No window is recommended: none of the spend has a price.".to_owned()];
    };
    let Some((best, command)) = all.best().zip(all.window_command.as_ref()) else {
        let least = percent(WORTH_COMPACTING);
        return vec![format!(
            "Keep your window (/autocompact): no other here would have saved over {least}."
        )];
    };
    let saving = cost - best.cost_usd.unwrap_or_default();
    let mut advice = vec![format!(
        "A window of {} would have saved {} ({}), with ~{}, not ~{}.",
        best.window,
        roughly(saving),
        percent(saving.share_of(cost)),
        count(best.compactions, "compaction"),
        grouped(now.compactions),
    )];
    advice.push(match command.starts_with('/') {
        true => format!("To set it for {model}, type this in its session: {command}"),
        false => format!("A variable sets your window. Change it to: {command}"),
    });
    advice.extend(all.is_off.then(|| "Auto-compact is off. Turn it on in /config.".to_owned()));
    advice
}

fn assumptions(all: &Windows) -> String {
    let after = &all.after_compaction;
    let basis = match all.compactions_measured {
        0 => "You have no compaction to measure, so each is taken to do what is usual:".to_owned(),
        measured => {
            format!("Each does what is typical of your {}:", count(measured as u64, "compaction"))
        }
    };
    format!(
        "These are estimates. They assume the same work, with the same cache misses, and put no \
         price on the detail that a compaction loses. {basis} it writes a summary of {}, leaves {} \
         ({} still cached), and is followed by {} tokens of files read again.",
        after.summary, after.held, after.cached, after.reread
    )
}
