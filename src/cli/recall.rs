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
    let query = args.turn.is_none().then(|| Query::of(&args.query.join(" "))).transpose()?;
    let carrier = &carrier::for_command(env, query.as_ref().map(Query::filter));
    let as_json = args.format == Format::Json;
    let session = Session { transcript, end: gauge::end_of(env, transcript) };
    let answer = match &query {
        Some(query) => recall::search(carrier, session, query, args.page, as_json)?,
        None => recall::turn(carrier, session, args.turn.unwrap_or_default(), args.page)?,
    };
    let printed = if as_json { answer.json() } else { answer.text() };
    Ok(io::stdout().write_all(printed.as_bytes())?)
}
