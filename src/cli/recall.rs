//! `ctxview recall`: what a compaction or a handoff left behind.

use std::io::{self, Write};
use std::process::ExitCode;

use super::which::Which;
use crate::handoff::recall::{self, Query};
use crate::platform::Env;
use crate::term::format::Format;

/// Search a session for what a compaction or a handoff left behind
///
/// It searches the whole session, its subagents and the sessions that handed off to it, in any
/// letter case. The best matches come with the text around each and with secrets masked, within
/// 4,000 characters. Nothing is stored.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxview recall retry timeout
  ctxview recall 'connection refused'
  ctxview recall --turn 41 --page 2")]
pub struct Args {
    /// Words, or a quoted phrase
    #[arg(required_unless_present = "turn", conflicts_with = "turn")]
    pub query: Vec<String>,
    /// Give this turn whole, by its number in a match, a note, a card or `ctxview context`
    #[arg(long, value_name = "N")]
    pub turn: Option<usize>,
    /// The page of a long turn [default: 1]
    #[arg(long, value_name = "N", conflicts_with = "query")]
    pub page: Option<usize>,
    #[command(flatten)]
    pub which: Which,
    /// Text, or an object with the matches
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

pub fn run(args: Args, env: &Env) -> anyhow::Result<ExitCode> {
    let transcript = args.which.resolve(env)?;
    let answer = match args.turn {
        Some(turn) => recall::turn(turn, args.page.unwrap_or(1), &transcript, env)?,
        None => recall::search(&Query::of(&args.query)?, &transcript, env)?,
    };
    let printed = match args.format {
        Format::Text => answer.text(),
        Format::Json => answer.json()?,
    };
    io::stdout().write_all(printed.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
