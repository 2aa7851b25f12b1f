//! What fills a window: the breakdown of a transcript, and its views.

mod breakdown;
pub mod view;

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use breakdown::{Basis, Breakdown, Category};
use ctxview_meter::models;
use ctxview_transcript::conversation::Conversation;
use view::Report;

use crate::gauge;
use crate::host::paths;
use crate::platform::Env;

pub fn gather(transcript: &Path, env: &Env) -> Result<Report> {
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
    let reading = paths::project_of(transcript, last_folder).map_or(here, peek).reading;

    let counted = gauge::categories::stored(env, &paths::session_of(transcript));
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
