//! `ctxview context`.

use std::process::ExitCode;

use crate::cli::context::Args;
use crate::env::Env;

pub fn run(_args: Args, _env: &Env) -> anyhow::Result<ExitCode> {
    anyhow::bail!("not built yet")
}
