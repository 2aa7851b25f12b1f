//! `ctxview doctor`.

use std::process::ExitCode;

use crate::cli::doctor::Args;
use crate::env::Env;
use crate::install::{doctor, report};

pub fn run(args: Args, env: &Env) -> anyhow::Result<ExitCode> {
    if args.clear_log {
        doctor::clear_log(env)?;
    }
    let diagnosis = doctor::examine(env)?;
    let closing = match diagnosis.problems {
        0 => "No problems found.".to_owned(),
        1 => "1 problem found.".to_owned(),
        count => format!("{count} problems found."),
    };
    report::print(&diagnosis, &diagnosis.findings, &closing, args.format, env)?;
    Ok(if diagnosis.problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
