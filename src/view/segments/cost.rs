//! `$1.42`: the client's own total for the session.

use ctxview_core::cost::Dollars;

use super::Facts;

pub fn text(facts: &Facts) -> Option<String> {
    Some(Dollars::new(facts.payload.cost.total_cost_usd?).to_string())
}
