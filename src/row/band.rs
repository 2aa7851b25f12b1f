//! The band for a mod that asks the binary: the meter's answer, with what only files can tell.

use std::path::PathBuf;

use ctxview_meter::band::{self, AgentFigures, Band, Figures, Surroundings};
use ctxview_meter::gauge::{Reported, Word};
use ctxview_meter::options::Segment;
use ctxview_meter::row::Glyphs;
use ctxview_meter::text::Line;
use serde::Serialize;

use super::visibility;
use crate::gauge::{Gauge, Session, categories};
use crate::host::{paths, settings};
use crate::platform::Env;
use crate::platform::git::Worktree;
use crate::state::log;

#[derive(Debug, Serialize)]
pub struct Answer {
    #[serde(flatten)]
    band: Band,
    /// The mod asks again when one of these files changes.
    watch: Vec<PathBuf>,
}

pub fn main_thread(figures: &Figures, env: &Env) -> Answer {
    let (session, sighting) = (&figures.session, figures.sighting());
    let settings = settings::load(env, &session.root);
    let options = band::options(&figures.options, env, &settings);
    let transcript = transcript(session, env);

    // Seen or not, the figures are kept for the status line, the hooks and the reports.
    let mut gauge = Gauge::open(env, &settings, whose(session, &transcript, None));
    let (snapshot, _) = gauge.take(Word::Sighting(&sighting));
    let around = Surroundings {
        is_hidden: visibility::is_hidden(env),
        status_line_is_ours: band::status_line_is_ours(&settings, gauge.memory.status_line),
        session_started: figures.started_ms(),
        glyphs: Glyphs::of(options.glyphs, env),
    };
    if gauge.save()
        && let Err(error) = categories::store(env, &session.id, figures.categories())
    {
        log::record(env, format!("cannot save the engine's categories: {error}"));
    }
    let to_ms = |time: &str| time.parse::<jiff::Timestamp>().ok()?.as_millisecond().try_into().ok();
    let (facts, folder) = (figures.facts(env.now_ms(), to_ms), session.cwd.as_deref());
    let facts = super::completed(facts, &snapshot.model, folder, &options, &settings, env);
    let band = Band::of(&snapshot, &facts, &options, around);

    let mut watch = vec![paths::user_settings(env), visibility::marker(env)];
    // Each file costs the client a little at every check, and these two are seldom there.
    watch.extend(
        settings::project_files(env, &session.root).into_iter().filter(|file| file.exists()),
    );
    // Only the transcript says what a reply without usage means, and it lags.
    watch.extend(transcript.filter(|_| sighting.reported == Reported::Unbilled));
    let shows_branch = !band.layouts.is_empty() && options.segments.contains(&Segment::Branch);
    watch.extend(folder.filter(|_| shows_branch).and_then(Worktree::around).map(|it| it.head()));
    Answer { band, watch }
}

pub fn agent(figures: &AgentFigures, env: &Env) -> Line {
    let (session, id) = (&figures.session, figures.id.as_str());
    let settings = settings::load(env, &session.root);
    let transcript =
        transcript(session, env).and_then(|main| paths::subagent_transcript(&main, id));
    // Not saved: the subagent's hooks have a newer figure than this one, which is sampled.
    let mut gauge = Gauge::open(env, &settings, whose(session, &transcript, Some(id)));
    let reading = gauge.take(Word::Sighting(&figures.sighting())).0.reading;
    band::agent_meter(reading, &band::options(&figures.options, env, &settings), env)
}

fn whose<'a>(
    session: &'a band::Session,
    transcript: &'a Option<PathBuf>,
    agent: Option<&'a str>,
) -> Session<'a> {
    Session {
        project: &session.root,
        id: Some(&session.id),
        transcript: transcript.as_deref(),
        agent,
    }
}

fn transcript(session: &band::Session, env: &Env) -> Option<PathBuf> {
    session.transcript.clone().or_else(|| paths::transcript_of(env, &session.id, &session.root))
}
