//! `ctxview uninstall`.

use std::process::ExitCode;

use crate::cli::uninstall::Args;
use crate::env::Env;
use crate::install::uninstall;

pub fn run(args: Args, env: &Env) -> anyhow::Result<ExitCode> {
    let outcome = if args.dry_run { uninstall::rehearse(env) } else { uninstall::carry_out(env) }?;
    let done = "ctxview is uninstalled. Restart open sessions, which still look for its hooks.";
    outcome.print(args.dry_run, done, args.format, env)?;
    Ok(ExitCode::SUCCESS)
}
