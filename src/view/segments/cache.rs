//! `cache cold in 4m ($0.43)`: the time left, and what writing the context again will cost.

use ctxview_core::cost::Dollars;

use super::Facts;
use crate::history::prices::Prices;

pub fn text(facts: &Facts) -> Option<String> {
    let cache = facts
        .payload
        .prompt_cache
        .as_ref()
        .filter(|cache| cache.caching_observed != Some(false))?;
    let left = cache
        .expires_at
        .filter(|_| cache.warm != Some(false))
        .map_or(0.0, |end| end - facts.now_in_seconds());
    let state = match left.ceil() as u64 {
        0 => "cache cold".to_owned(),
        seconds @ ..60 => format!("cache cold in {seconds}s"),
        seconds => format!("cache cold in {}m", seconds / 60),
    };
    let price = Prices::of_user(facts.env).find(&facts.snapshot.model);
    let Some((price, fill)) = price.zip(facts.snapshot.reading.fill()) else { return Some(state) };
    let cost = Dollars::new(price.rewrite(fill.held.tokens(), cache.ttl.as_deref() == Some("1h")));
    Some(format!("{state} ({}{cost})", fill.held.mark()))
}
