//! `ctxview doctor`.

use std::process::ExitCode;

use crate::install::{doctor, report};
use crate::platform::Env;
use crate::term::format::Format;

/// Say what is installed, when Claude Code will compact, and what is wrong
///
/// Checks the settings that apply in the current folder. Each problem comes with its remedy, and
/// makes the exit status 1.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxview doctor
  ctxview doctor --format json | jq '.findings[] | select(.status == \"problem\")'")]
pub struct Args {
    /// Forget the logged errors, once they are dealt with
    #[arg(long)]
    pub clear_log: bool,

    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

pub fn run(args: Args, env: &Env) -> anyhow::Result<ExitCode> {
    if args.clear_log {
        doctor::clear_log(env)?;
    }
    let diagnosis = doctor::examine(env)?;
    let closing = match diagnosis.problems {
        0 => "No problems found.".to_owned(),
        count => format!("{} found.", ctxview_core::counted(count, "problem")),
    };
    report::print(&diagnosis, &diagnosis.findings, &closing, args.format, env)?;
    Ok(if diagnosis.problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
