//! `ctxview setup`.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use crate::cli::Format;
use crate::cli::setup::Args;
use crate::env::Env;
use crate::install::config::Listing;
use crate::install::questions;
use crate::install::setup::{Plan, Route};

pub fn run(args: Args, env: &Env) -> anyhow::Result<ExitCode> {
    let flags = [
        (args.statusline_only, Route::Nothing),
        (args.no_plugin, Route::Hooks),
        (args.plugin, Route::Plugin),
    ];
    let mut plan =
        Plan::new(flags.into_iter().find_map(|(is_given, route)| is_given.then_some(route)), env)?;
    // Settings that cannot be edited are refused before any question is put.
    let rehearsal = plan.rehearse()?;
    let has_a_user =
        io::stdin().is_terminal() && io::stdout().is_terminal() && args.format == Format::Text;
    if has_a_user && !(args.yes || args.dry_run || args.statusline_only) {
        plan.options =
            questions::ask(&Listing::read(env)?, &mut io::stdin().lock(), &mut io::stdout())?;
    }
    let outcome = if args.dry_run { rehearsal } else { plan.carry_out()? };
    outcome.print(
        args.dry_run,
        "ctxview is set up. Start a new Claude Code session to use it.",
        args.format,
        env,
    )?;
    Ok(ExitCode::SUCCESS)
}
