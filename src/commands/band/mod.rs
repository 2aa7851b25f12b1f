//! `ctxview band`: the engine's figures in, and spans for the mod to draw out.

mod engine;
mod reply;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use serde_json::{Map, Value};

use crate::cli::band::Args;
use crate::env::Env;
use crate::gauge::{self, Gauge, Reported, categories};
use crate::git::Worktree;
use crate::host::settings::{PROJECT_FILES, Settings, as_typed};
use crate::host::{input, paths};
use crate::install::is_our_status_line;
use crate::options::{Options, Placement, Spec};
use crate::state::{log, visibility};
use crate::view::glyphs::Glyphs;
use crate::view::row::Row;
use crate::view::segments::Facts;
use engine::{AgentFigures, Figures, Session};
use reply::{Band, Styled};

/// A meter of 8 cells and the longest percentage, `~100%`.
const AGENT_COLUMNS: usize = 14;
/// By then, a new session has run its status line.
const STATUS_LINE_START_MS: u64 = 3_000;

pub fn run(args: Args, env: &Env) -> anyhow::Result<ExitCode> {
    let answer = answer(args.agent, env).inspect_err(|error| {
        log::record(env, format!("band: {error:#}"));
    })?;
    writeln!(io::stdout(), "{answer}")?;
    Ok(ExitCode::SUCCESS)
}

fn answer(is_agent: bool, env: &Env) -> anyhow::Result<String> {
    const EXPECTED: &str =
        "expected the plugin's figures on standard input; update ctxview and its plugin together";
    let text = input::read()?;
    Ok(if is_agent {
        serde_json::to_string(&agent_meter(&serde_json::from_str(&text).context(EXPECTED)?, env))?
    } else {
        serde_json::to_string(&band(&serde_json::from_str(&text).context(EXPECTED)?, env))?
    })
}

fn band(figures: &Figures, env: &Env) -> Band {
    let session = &figures.session;
    let settings = Settings::load(env, &session.root);
    let options = options(&figures.options, env, &settings);
    let transcript = transcript(session, env);
    let sighting = figures.sighting();

    // Seen or not, the figures are kept for the status line, the hooks and the reports.
    let whose =
        gauge::Session { id: Some(&session.id), transcript: transcript.as_deref(), agent: None };
    let mut gauge = Gauge::open(env, &settings, whose);
    let snapshot = gauge.sight(&sighting);
    // A script of the user's may call ctxview, which shows only once it has run.
    let status_line_is_ours = settings.status_line().map(|line| {
        is_our_status_line(line) || gauge.memory.status_line == Some(gauge::id_of(line))
    });
    if gauge.save()
        && let Err(error) = categories::store(env, &session.id, figures.categories())
    {
        log::record(env, format!("cannot save the engine's categories: {error}"));
    }

    let is_hidden = visibility::is_hidden(env);
    let is_drawn = !is_hidden && options.placement != Placement::Statusline;
    let shows = |name| is_drawn && options.segments.iter().any(|segment| segment.name == name);
    let payload = figures.for_segments();
    let facts = Facts { env, payload: &payload, snapshot: &snapshot };
    let row = Row::of(&facts, &options, Glyphs::of(options.glyphs, env));

    let mut watch = vec![paths::user_settings(env), visibility::marker(env)];
    // Each file costs the client a little at every check, and these two are seldom there.
    let of_project = PROJECT_FILES.map(|file| session.root.join(file));
    watch.extend(of_project.into_iter().filter(|file| file.exists()));
    // Only the transcript says what a reply without usage means, and it lags.
    watch.extend(transcript.filter(|_| sighting.reported == Reported::Unbilled));
    let worktree = session.cwd.as_deref().filter(|_| shows("branch")).and_then(Worktree::around);
    watch.extend(worktree.map(|worktree| worktree.head()));
    let changes = [
        reply::next_countdown(&payload, env.now_ms()).filter(|_| shows("cache")),
        reply::next_reset(&payload, env.now_ms()).filter(|_| shows("limits")),
        Some(figures.started_ms() + STATUS_LINE_START_MS)
            .filter(|by_then| status_line_is_ours == Some(false) && *by_then > env.now_ms()),
    ];

    Band {
        is_hidden,
        layouts: if is_drawn { reply::layouts(&row) } else { Vec::new() },
        is_on_terminal: options.placement == Placement::AbovePrompt
            || status_line_is_ours != Some(true),
        watch,
        stale_at: changes.into_iter().flatten().min(),
    }
}

fn agent_meter(figures: &AgentFigures, env: &Env) -> Vec<Styled> {
    let session = &figures.session;
    let settings = Settings::load(env, &session.root);
    let transcript =
        transcript(session, env).and_then(|main| paths::subagent_transcript(&main, &figures.id));
    let whose = gauge::Session {
        id: Some(&session.id),
        transcript: transcript.as_deref(),
        agent: Some(&figures.id),
    };
    // Not saved: the subagent's hooks have a newer figure than this one, which is sampled.
    let reading = Gauge::open(env, &settings, whose).sight(&figures.sighting()).reading;
    let options = options(&figures.options, env, &settings);
    let reading = match options.span {
        crate::options::Span::Model => reading,
        crate::options::Span::Compaction => reading.over_compaction_window(),
    };
    let row = Row::plain(reading, Glyphs::of(options.glyphs, env));
    row.spans(AGENT_COLUMNS).into_iter().map(Styled::from).collect()
}

/// The options as a hook gets them, which is the only way to those given by `claude --settings`.
fn options(of_client: &Map<String, Value>, env: &Env, settings: &Settings) -> Options {
    let is_set = |(key, value): &(&String, &Value)| {
        Spec::find(key).is_some_and(|spec| spec.default_value() != **value)
    };
    let named = |(key, value)| (format!("CLAUDE_PLUGIN_OPTION_{key}"), as_typed(value));
    let set: Vec<_> = of_client.iter().filter(is_set).map(named).collect();
    let env = env.overlaid(set.iter().map(|(name, typed)| (name.as_str(), typed.clone())));
    Options::load(&env, settings)
}

fn transcript(session: &Session, env: &Env) -> Option<PathBuf> {
    session.transcript.clone().or_else(|| paths::transcript_of(env, &session.id, &session.root))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::options::{Kind, TABLE};

    fn manifest() -> Value {
        serde_json::from_str(include_str!("../../../.claude-plugin/plugin.json")).unwrap()
    }

    /// No `min` or `max`: a stored value beyond one would stop the mod from loading.
    #[test]
    fn the_manifest_declares_each_option_as_the_table_has_it() {
        let field = |spec: &Spec| {
            let kind = match spec.kind {
                Kind::Switch => "boolean",
                Kind::Count | Kind::Percent | Kind::Number => "number",
                Kind::Choice(_) | Kind::List => "string",
            };
            let mut field = json!({"type": kind, "title": spec.title, "description": spec.help});
            if let Kind::Choice(words) = spec.kind {
                field["options"] = json!(words);
            }
            field["default"] = spec.default_value();
            (spec.key.to_owned(), field)
        };
        let expected = Value::Object(TABLE.iter().map(field).collect());
        assert!(manifest()["userConfig"] == expected, "userConfig should be {expected:#}");
    }

    #[test]
    fn the_plugin_has_the_binarys_version() {
        assert_eq!(manifest()["version"], env!("CARGO_PKG_VERSION"));
    }
}
