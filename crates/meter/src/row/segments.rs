//! The extras that a user can add to the row.

use ctxview_core::cost::Dollars;
use ctxview_core::{Price, counted};

use crate::gauge::Snapshot;
use crate::options::Segment;

/// What the segments draw on, besides the reading. Times are in milliseconds since 1970.
#[derive(Debug, Default, Clone)]
pub struct Facts {
    pub now: u64,
    /// As the user knows it: `Opus 5.6`.
    pub model: Option<String>,
    pub price: Option<Price>,
    /// The client's own total for the session.
    pub cost: Option<Dollars>,
    pub cache: Option<Cache>,
    pub five_hours: RateLimit,
    pub seven_days: RateLimit,
    /// The current folder's name.
    pub folder: Option<String>,
    pub branch: Option<String>,
}

/// The prompt cache, once it has been seen in use.
#[derive(Debug, Clone, Copy)]
pub struct Cache {
    pub warm_until: Option<u64>,
    pub lasts_an_hour: bool,
}

#[derive(Debug, Default, Clone, Copy)]
pub struct RateLimit {
    pub percent_used: Option<f64>,
    pub resets_at: Option<u64>,
}

impl Facts {
    /// `None` when there is nothing to show.
    pub(super) fn text(&self, segment: Segment, snapshot: &Snapshot) -> Option<String> {
        match segment {
            Segment::Model => self.model.clone(),
            Segment::Cost => Some(self.cost?.to_string()),
            Segment::TurnsLeft => Some(match snapshot.turns_left? {
                turns @ ..1_000 => format!("~{} left", counted(turns, "turn")),
                _ => "~999+ turns left".to_owned(),
            }),
            Segment::Cache => self.cache_text(snapshot),
            Segment::Limits => Some(self.limits_text()),
            Segment::Dir => self.folder.clone(),
            Segment::Branch => self.branch.clone(),
        }
    }

    /// When a segment next changes by itself.
    pub(crate) fn next_change(&self, segment: Segment) -> Option<u64> {
        match segment {
            // On the minute, and in its last one on the second.
            Segment::Cache => {
                let left = self.cache?.warm_until?.checked_sub(self.now)?;
                Some(self.now + left % if left > 60_000 { 60_000 } else { 1_000 } + 1_000)
            }
            Segment::Limits => {
                let resets = [self.five_hours.resets_at, self.seven_days.resets_at];
                resets.into_iter().flatten().filter(|reset| *reset > self.now).min()
            }
            _ => None,
        }
    }

    /// `cache cold in 4m ($0.43)`: the time left, and what writing the context again will cost.
    fn cache_text(&self, snapshot: &Snapshot) -> Option<String> {
        let Cache { warm_until, lasts_an_hour } = self.cache?;
        let state = match warm_until.unwrap_or(0).saturating_sub(self.now).div_ceil(1_000) {
            0 => "cache cold".to_owned(),
            seconds @ ..60 => format!("cache cold in {seconds}s"),
            seconds => format!("cache cold in {}m", seconds / 60),
        };
        let Some((price, fill)) = self.price.zip(snapshot.reading.fill()) else {
            return Some(state);
        };
        let cost = Dollars::new(price.rewrite(fill.held.tokens(), lasts_an_hour));
        Some(format!("{state} ({}{cost})", fill.held.mark()))
    }

    /// `5h 23% 7d 41%`: how much of the plan's rate limits is used.
    fn limits_text(&self) -> String {
        let used = |(name, limit): (&str, RateLimit)| {
            // A figure from before the reset is no longer true.
            let is_current = limit.resets_at.is_none_or(|reset| reset > self.now);
            Some(format!("{name} {}%", limit.percent_used.filter(|_| is_current)?.round()))
        };
        let limits = [("5h", self.five_hours), ("7d", self.seven_days)];
        Vec::from_iter(limits.into_iter().filter_map(used)).join(" ")
    }
}
