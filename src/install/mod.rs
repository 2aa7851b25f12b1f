//! Putting ctxview into Claude Code, taking it out, and checking on it.
//!
//! There are three parts to install: the [`status_line`], and either the [`plugin`] or, for an old
//! client, plain [`hooks`]. Each knows how to put itself into the settings and take itself out.

mod bundle;
mod call;
mod client;
pub mod config;
mod copies;
pub mod doctor;
mod edit;
mod hooks;
mod lasting;
mod obstacles;
mod places;
mod plugin;
pub mod preview;
pub mod questions;
mod receipt;
mod released;
pub mod report;
pub mod setup;
mod status_line;
pub mod uninstall;

pub use config::store_options;
use places::Places;
