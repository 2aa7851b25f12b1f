//! Claude Code's own formats and rules: payloads, settings, paths, models, themes.

pub mod compaction;
pub mod global;
pub mod input;
pub mod models;
pub mod paths;
pub mod payload;
pub mod results;
pub mod settings;
pub mod settings_edit;
pub mod theme;
pub mod version;
