//! `ctxview context`.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use ctxview_transcript::conversation::Conversation;

use crate::breakdown::{Basis, Breakdown, Category};
use crate::cli::Format;
use crate::cli::context::{Args, View};
use crate::env::Env;
use crate::gauge;
use crate::host::settings::Settings;
use crate::host::{models, paths};
use crate::options::{Options, Span};
use crate::platform::{browser, shell};
use crate::state::{self, Durability, StateDir};
use crate::view::context::details::{self, Turns};
use crate::view::context::{Canvas, Ink, Line, Report, json, screen, summary, web};
use crate::view::glyphs::Glyphs;
use crate::view::paint::Painter;

/// The mod is given at most 4 MiB of a program's output.
const TURNS_FOR_THE_MOD: usize = 5_000;
const COLUMNS_IN_A_PIPE: usize = 100;

pub fn run(args: Args, env: &Env) -> Result<ExitCode> {
    let transcript = paths::chosen_transcript(env, args.transcript.as_deref())?;
    if let Some(out) = &args.out {
        check_out(out, &transcript)?;
    }
    let settings = Settings::load(env, &paths::project(env));
    let options = Options::load(env, &settings);
    let mut report = gather(&transcript, env)?;
    if options.span == Span::Compaction && args.format == Format::Text {
        report.reading = report.reading.over_compaction_window();
    }
    let is_html = |out: &Path| out.extension().is_some_and(|end| end.eq_ignore_ascii_case("html"));
    let implied = if args.out.as_deref().is_some_and(is_html) { View::Web } else { View::Summary };
    let view = args.view.unwrap_or(implied);
    if view == View::Web {
        return publish(&report, &transcript, &args, env);
    }

    let on_terminal = args.out.is_none() && io::stdout().is_terminal();
    let painter = Painter::new(env, settings.theme()).only_if(on_terminal);
    let glyphs = Glyphs::of(options.glyphs, env);
    let canvas = Canvas { columns: columns(&args, on_terminal, env), glyphs };
    let print = |lines: Vec<Line>| lines.iter().map(|line| line.painted(&painter) + "\n").collect();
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

fn gather(transcript: &Path, env: &Env) -> Result<Report> {
    let name = transcript.display();
    let peek = |project: &Path| gauge::peek(env, Some(transcript), project, None);
    let here = peek(&paths::project(env));
    let conversation = File::open(transcript)
        .and_then(|file| Conversation::read(file, models::tokenizer(&here.model)))
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(
        conversation.records > 0 || conversation.unreadable == 0,
        "{name} is not a Claude Code transcript; those are the .jsonl files in ~/.claude/projects"
    );
    // The threshold follows the settings of the session's project, which its last folder is in.
    let last_folder = Path::new(conversation.about.cwd.as_deref().unwrap_or_default());
    let filed_under = transcript.parent().and_then(Path::file_name).unwrap_or_default();
    let mut folders = last_folder.ancestors().filter(|folder| folder.is_absolute());
    let project = folders.find(|folder| *paths::folder_name(folder) == *filed_under);
    let reading = project.map_or(here, peek).reading;

    let counted = gauge::categories::stored(env, &session_of(transcript));
    let basis = Basis {
        held: reading.fill().map(|fill| fill.held.tokens()),
        window: reading.limit.compaction_window.tokens(),
        engine: Category::of_engine(counted.iter().map(|row| (&*row.name, row.tokens))),
    };
    Ok(Report {
        about: conversation.about.clone(),
        unreadable: conversation.unreadable,
        breakdown: Breakdown::of(conversation, &basis),
        reading,
        zone: jiff::tz::TimeZone::system(),
    })
}

fn session_of(transcript: &Path) -> Cow<'_, str> {
    transcript.file_stem().unwrap_or_default().to_string_lossy()
}

fn columns(args: &Args, on_terminal: bool, env: &Env) -> usize {
    let of_terminal =
        || on_terminal.then(crossterm::terminal::size)?.ok().map(|(columns, _)| columns);
    let of_variable = || env.var("COLUMNS")?.trim().parse().ok();
    let known = args.spans.or_else(of_terminal).or_else(of_variable).filter(|&columns| columns > 0);
    known.map_or(COLUMNS_IN_A_PIPE, usize::from).max(Canvas::NARROWEST)
}

/// Writes the page, opens it, and says where it is.
fn publish(report: &Report, transcript: &Path, args: &Args, env: &Env) -> Result<ExitCode> {
    let session = state::file_name(&session_of(transcript));
    let in_cache = || StateDir::of(env).cache().join(format!("context-{session}.html"));
    let page = env.cwd.join(args.out.clone().unwrap_or_else(in_cache));
    write_private(&page, &web::page(report)?)?;
    let is_unopened = !args.no_open && !browser::open(&page, env);

    let path = Line::of(Ink::Plain, page.display());
    let mut out = io::stdout().lock();
    if args.format == Format::Json {
        out.write_all(json::text(report, transcript, Some(&page))?.as_bytes())?;
    } else if args.spans.is_some() {
        let news = if is_unopened { "No browser opened. The report is " } else { "Opened " };
        serde_json::to_writer(out, &[Line::of(Ink::Plain, news).join(path)])?;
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
        !shell::same_file(out, transcript),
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
        crate::platform::make_private(path).with_context(|| {
            format!("cannot make {} private; give --out another name", path.display())
        })?;
    }
    state::write_file(path, text.as_bytes(), Durability::Lazy).with_context(|| {
        format!("cannot write {}; choose another place with --out", path.display())
    })
}
