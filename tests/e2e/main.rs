//! ctxview inside the real Claude Code, against a scripted API on loopback.

// Dropped once every area is wired in.
#![allow(dead_code)]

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
