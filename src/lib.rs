//! ctxview: how full Claude Code's context window is, and how far away auto-compact is.

mod cli;
#[cfg(feature = "code")]
mod code;
mod context;
mod gauge;
mod handoff;
mod hooks;
mod host;
mod install;
mod platform;
mod row;
mod savers;
mod state;
mod stats;
mod term;

/// Runs the command that this process was started with.
pub fn main() -> std::process::ExitCode {
    cli::run(&platform::Env::of_process())
}
