//! `ctxview band`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use serde_json::{from_str, to_string};

use crate::host::input;
use crate::platform::{Env, shell};
use crate::row::band;
use crate::state::log;

/// The row as JSON, for the plugin's mod, from the engine's figures on standard input
#[derive(Debug, clap::Args)]
#[command(hide = true)]
pub struct Args {
    /// Draw a subagent's small meter instead
    #[arg(long)]
    pub agent: bool,

    /// Print how Claude calls this binary instead
    #[arg(long)]
    pub program: bool,
}

pub fn run(args: Args, env: &Env) -> anyhow::Result<ExitCode> {
    let answer = if args.program { Ok(shell::own_command(env)) } else { answer(args.agent, env) };
    let answer = answer.inspect_err(|error| log::record(env, format!("band: {error:#}")))?;
    writeln!(io::stdout(), "{answer}")?;
    Ok(ExitCode::SUCCESS)
}

fn answer(is_agent: bool, env: &Env) -> anyhow::Result<String> {
    const EXPECTED: &str =
        "expected the plugin's figures on standard input; update ctxview and its plugin together";
    let text = input::read()?;
    Ok(if is_agent {
        to_string(&band::agent(&from_str(&text).context(EXPECTED)?, env))?
    } else {
        to_string(&band::main_thread(&from_str(&text).context(EXPECTED)?, env))?
    })
}
