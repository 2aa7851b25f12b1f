//! `5h 23% 7d 41%`: how much of the plan's rate limits is used.

use super::Facts;
use crate::host::payload::RateLimit;

pub fn text(facts: &Facts) -> Option<String> {
    let limits = &facts.payload.rate_limits;
    let used = |(name, limit): (&str, &RateLimit)| {
        // A figure from before the reset is no longer true.
        let is_current = limit.resets_at.is_none_or(|reset| reset > facts.now_in_seconds());
        Some(format!("{name} {}%", limit.used_percentage.filter(|_| is_current)?.round()))
    };
    let parts: Vec<_> = [("5h", &limits.five_hour), ("7d", &limits.seven_day)]
        .into_iter()
        .filter_map(used)
        .collect();
    Some(parts.join(" "))
}
