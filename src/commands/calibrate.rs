//! `ctxview calibrate`.

use std::io;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use ctxview_core::calibrate::Outcome;
use ctxview_core::{Mode, Tokens};

use super::stats::read_history;
use crate::cli::calibrate::Args;
use crate::cli::stats::TableFormat;
use crate::env::Env;
use crate::history::calibration::Calibration;
use crate::history::export;
use crate::host::settings::Settings;
use crate::options::Options;
use crate::view::stats::{Screen, calibration as view};
use crate::{gauge, install};

pub fn run(args: Args, env: &Env) -> Result<ExitCode> {
    let selection = args.history.resolve(env)?;
    let history = read_history(&selection)?;
    let options = Options::load(env, &Settings::of_user(env));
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
        TableFormat::Json => export::json(&mut out, &all)?,
        TableFormat::Csv => export::csv(&mut out, Some(&Outcome::default()), &all.rows)?,
    }
    ensure!(all.stored || !args.apply, "no size is recommended, so nothing was stored");
    Ok(ExitCode::SUCCESS)
}
