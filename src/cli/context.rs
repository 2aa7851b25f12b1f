//! `ctxview context`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use ctxview_meter::options::Options;
use ctxview_meter::text::{Line, Tone};

use super::which::Which;
use crate::context::subagents;
use crate::context::view::details::{self, Turns};
use crate::context::view::{Canvas, Report, json, screen, summary, web};
use crate::host::{paths, settings};
use crate::platform::{Env, browser, files};
use crate::state::{self, Durability, StateDir};
use crate::term::Screen;
use crate::term::format::Format;

/// Show what fills the context window
///
/// Reads a session's transcript, live or past, with no model call. The breakdown covers the active
/// branch since the last compaction, and its parts add up to the tokens that the window holds.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxview context                               The grid, for this folder's newest session
  ctxview context details                       Browse the system prompt, the tools and the turns
  ctxview context details --session 5ba6        What each turn of another session cost
  ctxview context --agent a33                   A subagent's own window
  ctxview context web                           Open the report in a browser
  ctxview context web --out r.html --no-open    Only write it
  ctxview context --transcript FILE --format json")]
pub struct Args {
    /// What to show [default: summary, or web where --out names an .html file]
    #[arg(value_enum, ignore_case = true)]
    pub view: Option<View>,

    #[command(flatten)]
    pub which: Which,

    /// One of the session's subagents, by its id or the start of it
    #[arg(long, value_name = "ID")]
    pub agent: Option<String>,

    /// Write to this file, which only you can read
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,

    /// Write the page and print its path, without opening a browser
    #[arg(long)]
    pub no_open: bool,

    /// With json, every view prints the whole breakdown
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,

    /// For the mod: styled spans as JSON, laid out for this many columns
    #[arg(long, value_name = "COLUMNS", hide = true, conflicts_with = "format")]
    pub spans: Option<u16>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum View {
    /// A grid of the window, its counts, the largest items and the findings
    Summary,
    /// A screen with the system prompt, the tools and every turn; plain text when piped
    Details,
    /// One HTML page that works offline
    Web,
}

/// The mod is given at most 4 MiB of a program's output.
const TURNS_FOR_THE_MOD: usize = 5_000;

pub fn run(args: Args, env: &Env) -> Result<ExitCode> {
    let mut transcript = args.which.resolve(env)?;
    if let Some(start) = &args.agent {
        transcript = subagents::starting(&transcript, start)?;
    }
    if let Some(out) = &args.out {
        check_out(out, &transcript)?;
    }
    let mut report = crate::context::gather(&transcript, env)?;
    if args.format == Format::Text {
        let options = Options::load(env, &settings::of_user(env));
        report.reading = options.spanned(report.reading);
    }
    let is_html = |out: &Path| out.extension().is_some_and(|end| end.eq_ignore_ascii_case("html"));
    let implied = if args.out.as_deref().is_some_and(is_html) { View::Web } else { View::Summary };
    let view = args.view.unwrap_or(implied);
    if view == View::Web {
        return publish(&report, &transcript, &args, env);
    }

    let on_terminal = args.out.is_none() && io::stdout().is_terminal();
    let Screen { columns, glyphs, painter, .. } = Screen::new(on_terminal, env);
    let columns = args.spans.filter(|it| *it > 0).map_or(columns, usize::from);
    let canvas = Canvas { columns: columns.max(Canvas::NARROWEST), glyphs };
    let print = |lines: Vec<Line>| lines.iter().map(|line| painter.paint(line) + "\n").collect();
    let text = match (view, args.spans) {
        _ if args.format == Format::Json => json::text(&report, &transcript, None)?,
        (View::Details, Some(_)) => serde_json::to_string(&details::sections(
            &report,
            canvas,
            Turns::Latest(TURNS_FOR_THE_MOD),
        ))?,
        (View::Details, None) if on_terminal && env.var("TERM") != Some("dumb") => {
            screen::run(&report, canvas, painter)
                .context("cannot use this terminal; pipe the output to a pager")?;
            return Ok(ExitCode::SUCCESS);
        }
        (View::Details, None) => print(details::lines(&report, canvas)),
        (_, Some(_)) => serde_json::to_string(&summary::lines(&report, canvas, summary::FINDINGS))?,
        (_, None) => print(summary::lines(&report, canvas, summary::FINDINGS)),
    };
    match &args.out {
        Some(out) => write_private(out, &text)?,
        None => io::stdout().write_all(text.as_bytes())?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Writes the page, opens it, and says where it is.
fn publish(report: &Report, transcript: &Path, args: &Args, env: &Env) -> Result<ExitCode> {
    let session = state::file_name(&paths::session_of(transcript));
    let in_cache = || StateDir::of(env).cache().join(format!("context-{session}.html"));
    let page = env.cwd.join(args.out.clone().unwrap_or_else(in_cache));
    write_private(&page, &web::page(report)?)?;
    let is_unopened = !args.no_open && !browser::open(&page, env);

    let path = Line::of(Tone::Plain, page.display());
    let mut out = io::stdout().lock();
    if args.format == Format::Json {
        out.write_all(json::text(report, transcript, Some(&page))?.as_bytes())?;
    } else if args.spans.is_some() {
        let news = if is_unopened { "No browser opened. The report is " } else { "Opened " };
        serde_json::to_writer(out, &[Line::of(Tone::Plain, news).join(path)])?;
    } else {
        if is_unopened {
            eprintln!("ctxview: no browser opened, so open this file yourself");
        }
        writeln!(out, "{}", path.text())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn check_out(out: &Path, transcript: &Path) -> Result<()> {
    let name = out.display();
    ensure!(
        !files::same_file(out, transcript),
        "{name} is the transcript itself; give --out another name"
    );
    ensure!(
        !out.exists() || out.is_file(),
        "{name} is not a regular file; give --out a file's name"
    );
    Ok(())
}

fn write_private(path: &Path, text: &str) -> Result<()> {
    // A file that is replaced keeps its mode.
    if path.is_file() {
        files::make_private(path).with_context(|| {
            format!("cannot make {} private; give --out another name", path.display())
        })?;
    }
    state::write_file(path, text.as_bytes(), Durability::Lazy).with_context(|| {
        format!("cannot write {}; choose another place with --out", path.display())
    })
}
