//! `ctxview stats`.

use std::process::ExitCode;

use crate::cli::stats::Args;
use crate::env::Env;

pub fn run(_args: Args, _env: &Env) -> anyhow::Result<ExitCode> {
    anyhow::bail!("not built yet")
}
