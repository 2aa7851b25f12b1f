//! `ctxview stats`.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;

use crate::cli::stats::{Args, By, TableFormat};
use crate::env::Env;
use crate::history::export::{self, RequestRow};
use crate::history::group::Row;
use crate::history::overview::Overview;
use crate::history::prices::{Entry, Prices};
use crate::history::{History, Scan, Selection};
use crate::view::stats::{self as view, Line, Screen, tables};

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
        TableFormat::Text | TableFormat::Json => export::json_lines(out, rows),
        TableFormat::Csv => export::csv(out, Some(RequestRow::default()), rows),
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
        TableFormat::Json => export::json(out, &BTreeMap::from_iter(entries)),
        TableFormat::Csv => {
            export::csv(out, None, entries.map(|(model, entry)| Named { model, entry }))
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
            TableFormat::Json => export::json(out, &Json { all, rows, scan: &history.scan }),
            TableFormat::Csv => export::csv(out, Some(&R::default()), rows),
        }
    }
}
