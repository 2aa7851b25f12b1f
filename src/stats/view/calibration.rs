//! The report of `calibrate`: the compaction windows, then each candidate for the nudge and the advice.

use ctxview_core::calibrate::{FEWEST_REACHED, FEWEST_SESSIONS, NoKnee, Outcome};
use ctxview_core::cost::grouped;
use ctxview_meter::text::{Line, Tone};

use super::table::{Cell, Column, Kind};
use super::windows;
use super::words::{self, count, percent};
use crate::stats::calibration::Calibration;
use crate::term::Screen;

const COLUMNS: [Column; 7] = [
    ("Nudge from", Kind::Number, 0),
    ("Sessions", Kind::Number, 0),
    ("", Kind::Number, 4),
    ("Nudges", Kind::Number, 1),
    ("Spend after", Kind::Number, 1),
    ("", Kind::Bar, 3),
    ("", Kind::Text, 2),
];

/// `is_on` is whether the user has turned the nudge on.
pub fn lines(all: &Calibration<'_>, is_on: bool, screen: &Screen) -> Vec<Line> {
    let (sessions, cost) = (count(all.sessions as u64, "session"), words::cost(&all.totals));
    let basis =
        all.totals.known_cost().map_or(String::new(), |_| format!(" {}", words::basis(all.prices)));
    let compactions = count(all.compactions as u64, "compaction");
    let opening = format!("Replayed {sessions}: {cost}{basis}, with {compactions}");
    let rows: Vec<_> = all.rows.iter().map(|outcome| row(outcome, all)).collect();
    let mut lines = [
        screen.paragraph(&opening, Tone::Plain),
        windows::lines(&all.windows, all.model.unwrap_or_default(), screen),
        screen.table(&COLUMNS, &rows, screen.columns),
        Vec::new(),
    ]
    .join(&Line::default());
    lines.extend(screen.paragraph(&advice(all), Tone::Plain));
    if let Some((model, threshold)) = all.model.zip(all.threshold)
        && all.current >= threshold
    {
        let current = all.current;
        let note = format!(
            "Auto-compact comes at {threshold} on {model}, before the nudge at {current} ever would."
        );
        lines.extend(screen.paragraph(&note, Tone::Warning));
    }
    if !all.unpriced_models.is_empty() {
        let note = format!("Unpriced: {}", words::unpriced(&all.unpriced_models, &all.totals));
        lines.extend(screen.paragraph(&note, Tone::Warning));
    }
    lines.extend(closing(all, is_on, screen));
    lines
}

/// What comes next: how to store the recommendation, or that it was stored.
fn closing(all: &Calibration<'_>, is_on: bool, screen: &Screen) -> Vec<Line> {
    let Some(size) = all.recommended else { return Vec::new() };
    let next = match all.stored {
        true => format!("Stored nudgeFrom = {size}."),
        false if size == all.current => "That is what you have.".to_owned(),
        false => "To store it: ctxview calibrate --apply".to_owned(),
    };
    let off = (!is_on).then_some("The nudge is off. To turn it on: ctxview config set nudge on");
    [next.as_str()]
        .into_iter()
        .chain(off)
        .flat_map(|text| screen.paragraph(text, Tone::Dim))
        .collect()
}

fn row(outcome: &Outcome, all: &Calibration<'_>) -> Vec<Cell> {
    let is_knee = Some(outcome.from) == all.recommended;
    let notes = [
        (is_knee, "recommended"),
        (outcome.from == all.current, "now"),
        (outcome.compacts_first, "compacts first"),
    ];
    let notes: Vec<_> = notes.iter().filter(|(holds, _)| *holds).map(|(_, note)| *note).collect();
    vec![
        Cell::plain(outcome.from),
        Cell::plain(grouped(outcome.sessions as u64)),
        Cell::dim(percent(outcome.session_share)),
        Cell::plain(grouped(outcome.nudges)),
        Cell::plain(
            all.totals.known_cost().map_or("-".to_owned(), |_| percent(outcome.spend_share)),
        ),
        Cell::Bar(outcome.spend_share),
        Cell::toned(notes.join(", "), if is_knee { Tone::Plain } else { Tone::Dim }),
    ]
}

fn advice(all: &Calibration<'_>) -> String {
    if let Some(knee) = all.rows.iter().find(|outcome| Some(outcome.from) == all.recommended) {
        let (sessions, spend) = (percent(knee.session_share), percent(knee.spend_share));
        return format!(
            "Nudge from {}: it reaches {sessions} of sessions, ahead of {spend} of the spend.",
            knee.from
        );
    }
    match all.reason {
        Some(NoKnee::Unpriced) => {
            "No nudge point is recommended: none of the spend has a price.".into()
        }
        Some(NoKnee::CompactsFirst) => {
            "No nudge point is recommended: auto-compact comes before every candidate.".into()
        }
        Some(NoKnee::NoHeavySessions) => format!(
            "No nudge point is recommended: none reaches {FEWEST_REACHED} sessions that cost more than their share."
        ),
        Some(NoKnee::TooFewSessions) | None => format!(
            "The history is too thin to recommend a nudge point: it has {}, and that takes {FEWEST_SESSIONS}.",
            count(all.sessions as u64, "session")
        ),
    }
}
