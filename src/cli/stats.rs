//! The arguments of `ctxview stats`, and those that it shares with `calibrate`.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::env::Env;
use crate::history::Selection;
use crate::history::period::Period;
use crate::history::prices::Prices;
use crate::host::paths;

/// Show where your tokens and money went
///
/// Reads Claude Code's transcripts and counts each billed request once. Costs are API list prices,
/// whatever plan you are on.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxview stats                            the whole history on one screen
  ctxview stats --by day --since 7d        the last week, day by day
  ctxview stats --by session --project .   this project's dearest sessions
  ctxview stats --requests > me.jsonl      a row per request, with no conversation text")]
pub struct Args {
    /// Print a table with a row for each of these
    #[arg(long, value_enum, ignore_case = true, value_name = "WHAT")]
    pub by: Option<By>,

    /// Keep to the dearest rows or the latest days; 0 is all [default: 20 in text, but every day]
    #[arg(long, value_name = "ROWS", requires = "by")]
    pub top: Option<usize>,

    /// Print a row for each request, as JSON Lines or CSV
    #[arg(long, conflicts_with = "by")]
    pub requests: bool,

    /// Print each model's prices; as JSON, in the form that --prices takes
    #[arg(long, conflicts_with_all = ["by", "requests"])]
    pub list_prices: bool,

    /// The form of the report
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub format: TableFormat,

    #[command(flatten)]
    pub history: HistoryArgs,
}

#[derive(Debug, clap::Args)]
pub struct HistoryArgs {
    /// Transcripts, or folders to search for them [default: Claude Code's own]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// Start at this local time: 2026-03-31, 2026-03, "2026-03-31 14:00", today, 7d or 12h
    #[arg(long, value_name = "WHEN")]
    pub since: Option<String>,

    /// End with this time; a day or a month is included whole
    #[arg(long, value_name = "WHEN")]
    pub until: Option<String>,

    /// Keep to the sessions that were started in this folder, or below it
    #[arg(long, value_name = "FOLDER")]
    pub project: Option<PathBuf>,

    /// Take prices from this JSON file [default: $CTXVIEW_PRICES, or ~/.claude/ctxview/prices.json]
    #[arg(long, value_name = "FILE")]
    pub prices: Option<PathBuf>,
}

impl HistoryArgs {
    pub fn resolve(&self, env: &Env) -> Result<Selection> {
        let now = Timestamp::try_from(env.now)?.to_zoned(TimeZone::system());
        let period = Period::new(self.since.as_deref(), self.until.as_deref(), &now)?;
        let roots = match &self.paths[..] {
            [] => vec![paths::projects(env)],
            paths => paths.to_vec(),
        };
        // The client records a folder with its links resolved. One that is gone stays as typed.
        // Windows would resolve it to a `\\?\` path, which the client never writes.
        let real = |folder: &PathBuf| match folder.canonicalize() {
            Ok(real) if cfg!(unix) => real,
            _ => std::path::absolute(folder).unwrap_or_else(|_| folder.clone()),
        };
        Ok(Selection {
            roots,
            roots_are_named: !self.paths.is_empty(),
            period,
            project: self.project.as_ref().map(real),
            zone: now.time_zone().clone(),
            prices: Prices::load(env, self.prices.as_deref())?,
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum By {
    /// In local time
    Day,
    /// The folder that a session was started in
    Project,
    /// With its subagents
    Session,
    /// An advisor's pass counts under the advisor's model
    Model,
    /// What each tool's results put into the context
    Tool,
    /// What a request's context held
    #[value(alias = "context", alias = "context-size")]
    Size,
}

/// The form of a report that has rows.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum TableFormat {
    #[default]
    Text,
    #[value(alias = "jsonl")]
    Json,
    Csv,
}
