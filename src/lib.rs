//! ctxview: how full Claude Code's context window is, and how far away auto-compact is.

mod breakdown;
mod cli;
mod commands;
mod env;
mod gauge;
mod git;
mod handoff;
mod history;
mod hooks;
mod host;
mod hot;
mod install;
#[cfg(feature = "code")]
mod navigate;
mod options;
mod platform;
mod savers;
mod search;
mod state;
mod view;

use std::process::ExitCode;

/// Runs the command that this process was started with.
pub fn main() -> ExitCode {
    let env = env::Env::of_process();
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if hot::run(&arguments, &env) { ExitCode::SUCCESS } else { cli::run(&env) }
}
