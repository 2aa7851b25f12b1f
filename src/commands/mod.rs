//! One file per subcommand: gather, call the crates, print.

pub mod band;
pub mod calibrate;
#[cfg(feature = "code")]
pub mod code;
pub mod completions;
pub mod config;
pub mod context;
pub mod doc;
pub mod doctor;
pub mod handoff;
pub mod hook;
pub mod run;
pub mod sessions;
pub mod setup;
pub mod stats;
pub mod statusline;
pub mod uninstall;
pub mod visibility;
