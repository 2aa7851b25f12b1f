//! A reading as `--format json` gives it.

use ctxview_core::{Level, Mode, Reading, Source, Tokens};
use serde::Serialize;

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Figures {
    held: Option<Tokens>,
    percent: Option<u64>,
    headroom: Option<Tokens>,
    window: Tokens,
    threshold: Tokens,
    reserve: Tokens,
    mode: Mode,
    level: Level,
    estimated: bool,
    source: Source,
    carried: Option<Tokens>,
    compaction_window: Tokens,
    window_estimated: bool,
    threshold_estimated: bool,
}

impl Figures {
    pub fn of(reading: &Reading) -> Self {
        let (fill, limit) = (reading.fill(), reading.limit);
        Self {
            held: fill.map(|fill| fill.held.tokens()),
            percent: fill.map(|fill| fill.percent()),
            headroom: fill.map(|fill| fill.headroom().tokens()),
            window: limit.window.tokens(),
            threshold: limit.threshold.tokens(),
            reserve: limit.reserve(),
            mode: limit.mode,
            level: fill.map(|fill| fill.level()).unwrap_or_default(),
            estimated: fill.is_some_and(|fill| fill.held.is_estimate()),
            source: limit.source,
            carried: fill.map(|fill| fill.carried.tokens()),
            compaction_window: limit.compaction_window.tokens(),
            window_estimated: limit.window.is_estimate(),
            threshold_estimated: limit.threshold.is_estimate(),
        }
    }
}
