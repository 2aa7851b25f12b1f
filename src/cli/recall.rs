//! `ctxview recall`: what a compaction or a handoff left behind.

use std::io::{self, Write};

use ctxview_carry::Session;
use ctxview_carry::recall::{self, Query};

use super::which::Which;
use crate::platform::Env;
use crate::term::format::Format;
use crate::{carrier, gauge};

/// Search a session for what a compaction or a handoff left behind
///
/// It searches the whole session, its subagents and the sessions that handed off to it, in any
/// letter case. The best matches come first, with the text around each and with secrets masked. A
/// page has at most 4,000 characters. Nothing is stored.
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
    /// Print one whole turn. Matches, notes and `ctxview context` show the numbers
    #[arg(long, value_name = "N")]
    pub turn: Option<usize>,
    /// The page of a search or of a long turn
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub page: usize,
    #[command(flatten)]
    pub which: Which,
    /// Print the matches as text, or as a JSON object
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

pub fn run(args: Args, env: &Env) -> anyhow::Result<()> {
    let transcript = &args.which.resolve(env)?;
    let session = Session { transcript, end: gauge::end_of(env, transcript) };
    let as_json = args.format == Format::Json;
    let answer = match args.turn {
        Some(turn) => recall::turn(&carrier::for_command(env, None), session, turn, args.page)?,
        None => {
            let query = Query::of(&args.query.join(" "))?;
            let carrier = &carrier::for_command(env, Some(query.filter()));
            recall::search(carrier, session, &query, args.page, as_json)?
        }
    };
    let printed = if as_json { answer.json() } else { answer.text() };
    Ok(io::stdout().write_all(printed.as_bytes())?)
}
