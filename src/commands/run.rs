//! `ctxview run`.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use serde_json::json;

use crate::cli::Format;
use crate::cli::run::Args;
use crate::env::Env;
use crate::platform::shell;
use crate::savers::run::{self, NotStarted, Report, background};
use crate::savers::session_of;
use crate::state::runs::{Run, Status};
use crate::view::text::{harmless_json, one_line};

pub fn run(args: Args, env: &Env) -> anyhow::Result<ExitCode> {
    exit_code(&args, env).map(ExitCode::from).or_else(|error| {
        let not_started = error.downcast::<NotStarted>()?;
        writeln!(io::stderr(), "ctxview: {}", one_line(&not_started.to_string()))?;
        Ok(not_started.exit_code().into())
    })
}

fn exit_code(args: &Args, env: &Env) -> anyhow::Result<u8> {
    let print = |report: Report| {
        let text = match args.format {
            Format::Text => report.text(env),
            Format::Json => harmless_json(&serde_json::to_string(&report)?) + "\n",
        };
        run::unless_lost(io::stdout().write_all(text.as_bytes()), report.status)
    };
    if let Some(handle) = &args.wait {
        let limit = args.timeout.map(Duration::from_secs);
        return Ok(print(background::wait(run::find(env, handle)?, limit)?)?.exit_code());
    }
    if let Some(handle) = &args.stop {
        return Ok((print(background::stop(run::find(env, handle)?)?)? == Status::Running).into());
    }
    match args.format {
        format if args.list => list(format, env)?,
        _ if args.keep => background::keep(&args.command, env)?,
        format if args.background => announce(&background::start(&args.command)?, format, env)?,
        Format::Json => return Ok(print(run::recorded(&args.command, env)?)?.exit_code()),
        Format::Text => return Ok(run::summarised(&args.command, env)?.exit_code()),
    }
    Ok(0)
}

fn announce(handle: &str, format: Format, env: &Env) -> io::Result<()> {
    let (mut out, ctxview) = (io::stdout(), shell::own_command(env));
    match format {
        Format::Json => writeln!(out, "{}", json!({"handle": handle, "state": "running"})),
        Format::Text => writeln!(
            out,
            "{handle} is running. Wait: {ctxview} run --wait {handle} [--timeout SECONDS]; \
             read: {ctxview} doc {handle}; stop: {ctxview} run --stop {handle}"
        ),
    }
}

fn list(format: Format, env: &Env) -> anyhow::Result<()> {
    let runs = Run::all(env, session_of(env)).into_iter();
    let mut runs: Vec<_> = runs.filter_map(|run| Some((run.handle(), run.record()?))).collect();
    runs.sort_by_key(|(_, record)| record.started_ms);
    let mut out = io::stdout().lock();
    if format == Format::Json {
        let mut rows = Vec::new();
        for (handle, record) in runs {
            let mut row = serde_json::to_value(record.status)?;
            (row["handle"], row["command"]) = (handle.into(), record.command.into());
            rows.push(row);
        }
        writeln!(out, "{}", json!({"runs": rows}))?;
    } else if runs.is_empty() {
        writeln!(out, "No output is stored for this session.")?;
    } else {
        for (handle, record) in runs {
            writeln!(out, "{handle}  {:<13}  {}", record.status.to_string(), record.command)?;
        }
    }
    Ok(())
}
