//! Cheaper ways for Claude to get the same facts.

pub mod guard;

pub fn shorten(_hook: &crate::hooks::Hook) -> Option<serde_json::Value> {
    None
}

pub fn briefing(_hook: &crate::hooks::Hook) -> Option<String> {
    None
}
