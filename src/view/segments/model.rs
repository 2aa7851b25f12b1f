//! `Opus 5.6`

use super::Facts;

pub fn text(facts: &Facts) -> Option<String> {
    let model = &facts.payload.model;
    model.display_name.clone().or_else(|| model.id.clone())
}
