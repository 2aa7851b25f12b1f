//! `ctxview stats`.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueEnum;
use ctxview_meter::prices::{Entry, Prices};
use ctxview_meter::text::Line;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::host::{paths, settings};
use crate::platform::Env;
use crate::stats::export::RequestRow;
use crate::stats::group::Row;
use crate::stats::overview::Overview;
use crate::stats::period::Period;
use crate::stats::view::{self as view, tables};
use crate::stats::{History, Scan, Selection};
use crate::term::Screen;
use crate::term::format::{self, TableFormat};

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
            prices: settings::prices(env, self.prices.as_deref())?,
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

/// The rows that a ranking shows as text, unless `--top` says otherwise.
const USUAL_TOP: usize = 20;

pub fn run(args: Args, env: &Env) -> Result<ExitCode> {
    let selection = args.history.resolve(env)?;
    let (screen, mut out) = (Screen::of(env), BufWriter::new(io::stdout().lock()));
    if args.list_prices {
        list_prices(&selection.prices, args.format, &screen, &mut out)?;
    } else {
        let history = read_history(&selection)?;
        if args.requests {
            list_requests(&history, args.format, &mut out)?;
        } else {
            let all = &Overview::of(&history, &selection, env);
            let (selection, history, screen) = (&selection, &history, &screen);
            Report { args: &args, selection, history, all, screen }.print(&mut out)?;
        }
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

/// Reads the history, and says on standard error what had to be left out.
pub fn read_history(selection: &Selection) -> Result<History> {
    let history = History::read(selection)?;
    for problem in view::problems(&history.scan) {
        writeln!(io::stderr(), "ctxview: {problem}")?;
    }
    Ok(history)
}

fn list_requests(history: &History, format: TableFormat, out: &mut impl Write) -> Result<()> {
    let rows = history.requests.iter().map(|request| RequestRow::of(request, history));
    match format {
        TableFormat::Text | TableFormat::Json => format::json_lines(out, rows),
        TableFormat::Csv => format::csv(out, Some(RequestRow::default()), rows),
    }
}

fn list_prices(
    prices: &Prices,
    format: TableFormat,
    screen: &Screen,
    out: &mut impl Write,
) -> Result<()> {
    #[derive(Serialize)]
    struct Named<'a> {
        model: &'a str,
        #[serde(flatten)]
        entry: Entry,
    }
    let all = prices.all();
    let entries = all.iter().map(|&(model, price)| (model, Entry::from(price)));
    match format {
        TableFormat::Text => screen.print(out, &tables::prices(&all, screen)),
        TableFormat::Json => format::json(out, &BTreeMap::from_iter(entries)),
        TableFormat::Csv => {
            format::csv(out, None, entries.map(|(model, entry)| Named { model, entry }))
        }
    }
}

struct Report<'a> {
    args: &'a Args,
    selection: &'a Selection,
    history: &'a History,
    all: &'a Overview<'a>,
    screen: &'a Screen,
}

impl Report<'_> {
    fn print(&self, out: &mut impl Write) -> Result<()> {
        let Self { all, screen, .. } = self;
        match self.args.by {
            None => self.rows(out, &all.days, || view::overview::lines(all, screen)),
            Some(By::Day) => {
                let (rest, shown) = all.days.split_at(all.days.len() - self.top(all.days.len()));
                self.rows(out, shown, || tables::spend(shown, rest, all, screen))
            }
            Some(By::Project) => self.ranking(out, &all.projects),
            Some(By::Session) => self.ranking(out, &self.history.by_session()),
            Some(By::Model) => self.ranking(out, &all.models),
            Some(By::Size) => self.ranking(out, &all.sizes),
            Some(By::Tool) => {
                let top = self.top(all.tools.len());
                self.rows(out, &all.tools[..top], || tables::tools(&all.tools, top, screen))
            }
        }
    }

    /// How many of `rows` to print.
    fn top(&self, rows: usize) -> usize {
        let is_cut = self.args.format == TableFormat::Text && self.args.by != Some(By::Day);
        let top = self.args.top.or(is_cut.then_some(USUAL_TOP)).filter(|top| *top > 0);
        top.map_or(rows, |top| top.min(rows))
    }

    fn ranking<K>(&self, out: &mut impl Write, rows: &[Row<K>]) -> Result<()>
    where
        K: tables::Key + Serialize + Default,
    {
        let (shown, rest) = rows.split_at(self.top(rows.len()));
        self.rows(out, shown, || tables::spend(shown, rest, self.all, self.screen))
    }

    fn rows<R: Serialize + Default>(
        &self,
        out: &mut impl Write,
        rows: &[R],
        text: impl FnOnce() -> Vec<Line>,
    ) -> Result<()> {
        #[derive(Serialize)]
        struct Json<'a, R> {
            #[serde(flatten)]
            all: &'a Overview<'a>,
            rows: &'a [R],
            scan: &'a Scan,
        }
        let Self { all, screen, history, .. } = self;
        match self.args.format {
            TableFormat::Text if history.requests.is_empty() => {
                screen.print(out, &view::overview::nothing(all, &self.selection.place(), screen))
            }
            TableFormat::Text => screen.print(out, &text()),
            TableFormat::Json => format::json(out, &Json { all, rows, scan: &history.scan }),
            TableFormat::Csv => format::csv(out, Some(&R::default()), rows),
        }
    }
}
