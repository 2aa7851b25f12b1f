//! What the mod is given to draw.

use std::iter::successors;
use std::path::PathBuf;

use serde::Serialize;

use crate::host::payload::StatusPayload;
use crate::view::paint::{Span, Tone};
use crate::view::row::Row;
use crate::view::text::width;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Band {
    pub is_hidden: bool,
    pub layouts: Vec<Layout>,
    /// False where the status line has the row, which only a terminal draws.
    pub is_on_terminal: bool,
    /// The mod asks again when one of these files changes.
    pub watch: Vec<PathBuf>,
    /// And at this time, in milliseconds since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stale_at: Option<u64>,
}

#[derive(Debug, Serialize)]
pub struct Layout {
    width: usize,
    spans: Vec<Styled>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Styled {
    Dim { text: String, dim: bool },
    Coloured { text: String, color: Tone },
}

impl From<Span> for Styled {
    fn from(Span { text, tone }: Span) -> Self {
        match tone {
            Tone::Dim => Self::Dim { text, dim: true },
            color => Self::Coloured { text, color },
        }
    }
}

/// The row at each width that it can take, widest first, so that a resize needs no process.
pub fn layouts(row: &Row) -> Vec<Layout> {
    let within = |columns: usize| {
        let spans = row.spans(columns);
        let width = spans.iter().map(|span| width(&span.text)).sum();
        let spans = spans.into_iter().map(Styled::from).collect();
        (width <= columns).then_some(Layout { width, spans })
    };
    successors(within(usize::MAX), |wider| within(wider.width.checked_sub(1)?)).collect()
}

/// When the cache's countdown next changes: on the minute, and in its last one on the second.
pub fn next_countdown(payload: &StatusPayload, now_ms: u64) -> Option<u64> {
    let end = (payload.prompt_cache.as_ref()?.expires_at? * 1e3) as u64;
    let left = end.checked_sub(now_ms)?;
    Some(now_ms + left % if left > 60_000 { 60_000 } else { 1_000 } + 1_000)
}

/// When a rate limit next starts afresh.
pub fn next_reset(payload: &StatusPayload, now_ms: u64) -> Option<u64> {
    let limits = [&payload.rate_limits.five_hour, &payload.rate_limits.seven_day];
    let resets = limits.into_iter().filter_map(|limit| Some((limit.resets_at? * 1e3) as u64));
    resets.filter(|reset| *reset > now_ms).min()
}
