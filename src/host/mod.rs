//! All that is known of Claude Code: its payloads, settings, models and themes.

pub mod models;
pub mod settings_edit;
