//! `ctxview statusline`: the row, from the payload on standard input.

use crate::env::Env;
use crate::gauge::{self, Gauge, Session, Sighting};
use crate::host::payload::{self, StatusPayload};
use crate::host::settings::Settings;
use crate::hot::Arguments;
use crate::install::wrap;
use crate::options::{self, Options, Placement};
use crate::state::{log, visibility};
use crate::view::figures::Figures;
use crate::view::glyphs::Glyphs;
use crate::view::paint::{Painter, Tone};
use crate::view::row::Row;
use crate::view::segments::Facts;
use crate::view::text::truncate;

/// The client keeps two columns free on each side.
const MARGINS: usize = 4;

pub fn answer(arguments: &Arguments, input: anyhow::Result<String>, env: &Env) -> String {
    arguments.note_mistakes(env, &["--format", "--wrap"]);
    let as_json =
        arguments.flag("--format").is_some_and(|format| format.eq_ignore_ascii_case("json"));
    if !as_json && env.is_on(wrap::INSIDE) {
        return String::new();
    }
    let text = input.as_deref().unwrap_or_default();
    let theirs = arguments.flag("--wrap").filter(|command| !as_json && !command.is_empty());
    let above = theirs.map(|command| wrap::start(command, text.as_bytes(), env));

    let payload = input
        .as_ref()
        .map_err(ToString::to_string)
        .and_then(|text| payload::parse(text).map_err(|error| error.to_string()));
    let row = match payload {
        Ok(payload) => draw(&payload, arguments, as_json, env),
        Err(problem) => notice(&problem, as_json, env),
    };
    above.map(wrap::Wrapped::output).unwrap_or_default() + &row
}

fn draw(payload: &StatusPayload, arguments: &Arguments, as_json: bool, env: &Env) -> String {
    let settings = Settings::load(env, &payload.project(env));
    let options = Options::default().with(&options::given(&arguments.flags, env, &settings));
    let session = Session {
        id: payload.session_id.as_deref(),
        transcript: payload.transcript_path.as_deref(),
        agent: None,
    };
    let mut gauge = Gauge::open(env, &settings, session);
    // Seen or not, the figures are kept for the hooks.
    let snapshot = gauge.sight(&Sighting::of(payload));
    if !as_json {
        gauge.memory.status_line = Some(gauge::id_of(settings.status_line().unwrap_or_default()));
    }
    gauge.save();

    if as_json {
        return serde_json::to_string(&Figures::of(&snapshot.reading)).unwrap_or_default() + "\n";
    }
    if options.placement == Placement::AbovePrompt || visibility::is_hidden(env) {
        return String::new();
    }
    let row = Row::of(
        &Facts { env, payload, snapshot: &snapshot },
        &options,
        Glyphs::of(options.glyphs, env),
    );
    Painter::new(env, snapshot.theme.as_deref()).paint(&row.spans(columns(env, &settings))) + "\n"
}

fn notice(problem: &str, as_json: bool, env: &Env) -> String {
    log::record(env, format!("statusline: unreadable payload: {problem}"));
    if as_json {
        return format!(
            "{}\n",
            serde_json::json!({ "error": format!("unreadable payload: {problem}") })
        );
    }
    let settings = Settings::of_user(env);
    let text = truncate("ctxview: unreadable payload", columns(env, &settings), "");
    Painter::new(env, settings.theme()).in_tone(&text, Tone::Dim) + "\n"
}

fn columns(env: &Env, settings: &Settings) -> usize {
    let terminal = env
        .var("COLUMNS")
        .and_then(|columns| columns.trim().parse().ok())
        .filter(|columns| *columns > 0);
    terminal
        .unwrap_or(usize::MAX)
        .saturating_sub(MARGINS)
        .saturating_sub(settings.status_line_padding().saturating_mul(2))
}
