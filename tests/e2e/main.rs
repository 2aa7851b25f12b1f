//! ctxview inside the real Claude Code, against a scripted API on loopback.

mod conformance;
mod context;
mod handoff;
mod install;
mod meter;
mod plugin;
mod rig;
mod savers;
mod speaking;
mod stats;

pub const BINARY: &str = env!("CARGO_BIN_EXE_ctxview");
pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
