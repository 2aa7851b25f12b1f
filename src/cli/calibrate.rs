//! `ctxview calibrate`.

use std::io;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use ctxview_core::calibrate::Outcome;
use ctxview_core::{Mode, Tokens};
use ctxview_meter::options::Options;

use super::stats::{HistoryArgs, read_history};
use crate::host::settings;
use crate::platform::Env;
use crate::stats::calibration::Calibration;
use crate::stats::view::calibration as view;
use crate::term::Screen;
use crate::term::format::{self, TableFormat};
use crate::{gauge, install};

/// Find the nudge point that suits your history
///
/// Replays your sessions against each candidate for nudgeFrom. It recommends the knee: the size
/// that comes before the most spend while interrupting the fewest sessions.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxview calibrate --since 30d           judge by the last month
  ctxview calibrate --at 120k --at 180k   compare sizes of your own
  ctxview calibrate --apply               store the recommendation as nudgeFrom")]
pub struct Args {
    /// Store the recommendation as nudgeFrom
    #[arg(long)]
    pub apply: bool,

    /// A size to try, in place of the usual candidates; may be repeated
    #[arg(long, value_name = "TOKENS")]
    pub at: Vec<Tokens>,

    /// The form of the report
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub format: TableFormat,

    #[command(flatten)]
    pub history: HistoryArgs,
}

pub fn run(args: Args, env: &Env) -> Result<ExitCode> {
    let selection = args.history.resolve(env)?;
    let history = read_history(&selection)?;
    let options = Options::load(env, &settings::of_user(env));
    let project = selection.project.as_ref().unwrap_or(&env.cwd);
    let threshold_of = |model: &str, peak: Tokens| {
        let limit_of = |model: &str| gauge::peek(env, None, project, Some(model)).reading.limit;
        // A transcript does not say that a model was given the large window, but its sizes do.
        let limit = Some(limit_of(model)).filter(|limit| peak <= limit.window.tokens());
        let limit = limit.unwrap_or_else(|| limit_of(&format!("{model}[1m]")));
        (limit.mode != Mode::Off).then(|| limit.threshold.tokens())
    };
    let mut all = Calibration::of(&history, options.ladder(), &args.at, threshold_of);

    if let Some(size) = all.recommended.filter(|_| args.apply) {
        install::store_options(&[("nudgeFrom", &size.0.to_string())], env)?;
        all.stored = true;
    }
    let mut out = io::stdout().lock();
    match args.format {
        TableFormat::Text => {
            let screen = Screen::of(env);
            screen.print(&mut out, &view::lines(&all, options.nudge, &screen))?;
        }
        TableFormat::Json => format::json(&mut out, &all)?,
        TableFormat::Csv => format::csv(&mut out, Some(&Outcome::default()), &all.rows)?,
    }
    ensure!(all.stored || !args.apply, "no size is recommended, so nothing was stored");
    Ok(ExitCode::SUCCESS)
}
