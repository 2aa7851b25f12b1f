//! What fills a window and what its turns cost: the breakdown of a transcript, and its views.

mod bill;
mod breakdown;
mod keep;
pub mod subagents;
pub mod view;

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bill::Bill;
use breakdown::{Basis, Breakdown, Category};
use ctxview_meter::models;
use ctxview_transcript::conversation::Conversation;
use keep::{Keeper, Reads};
use view::Report;

use crate::gauge::{self, Session};
use crate::host::{paths, settings};
use crate::platform::Env;
use crate::stats::{History, Selection};

pub fn gather(transcript: &Path, env: &Env) -> Result<Report> {
    let parent = subagents::session_of(transcript);
    let (id, here) = (paths::session_of(transcript), paths::project(env));
    let mut session =
        Session { project: &here, id: Some(&id), transcript: Some(transcript), agent: None };
    let (mut conversation, mut reads) = read(transcript, session, env)?;
    let parent_id = parent.as_deref().map(paths::session_of);
    // A subagent's transcript has no main thread, whatever the file has come to be called.
    if conversation.entries.is_empty() {
        let agent = Some(subagents::id_of(transcript).unwrap_or(&id));
        let subagent = Session { id: parent_id.as_deref(), agent, ..session };
        let found = read(transcript, subagent, env)?;
        if !found.0.entries.is_empty() {
            (session, (conversation, reads)) = (subagent, found);
        }
    }
    // The threshold follows the settings of the session's project, which its last folder is in.
    let about = conversation.about.clone();
    let last_folder = Path::new(about.cwd.as_deref().unwrap_or_default());
    let filed = session.agent.and(parent.as_deref()).unwrap_or(transcript);
    let project = paths::project_of(filed, last_folder).unwrap_or(&here);
    let reading = gauge::peek_at(env, Session { project, ..session }, None).reading;

    // A file of prices that cannot be used is for `stats` to report.
    let prices = settings::prices(env, None).unwrap_or_default();
    let history = History::read(&Selection::of_transcript(transcript, prices))?;
    let counted = gauge::categories::stored(env, &id);
    let basis = Basis {
        held: reading.fill().map(|fill| fill.held.tokens()),
        window: reading.limit.compaction_window.tokens(),
        engine: Category::of_engine(counted.iter().map(|row| (&*row.name, row.tokens))),
        charges: bill::charges(&conversation, &history, session.agent.is_some()),
        reads,
        is_subagent: session.agent.is_some(),
    };
    Ok(Report {
        about,
        agent: session.agent.map(str::to_owned),
        unreadable: conversation.unreadable,
        breakdown: Breakdown::of(conversation, &basis),
        bill: Bill::of(&history, transcript),
        reading,
        zone: jiff::tz::TimeZone::system(),
    })
}

fn read(transcript: &Path, session: Session<'_>, env: &Env) -> Result<(Conversation, Reads)> {
    let (name, keeper) = (transcript.display(), Keeper::default());
    let tokenizer = models::tokenizer(&gauge::peek_at(env, session, None).model);
    let conversation = File::open(transcript)
        .and_then(|file| Conversation::read_thread(file, session.thread(), tokenizer, &keeper))
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(
        conversation.records > 0 || conversation.unreadable == 0,
        "{name} is not a Claude Code transcript; those are the .jsonl files in ~/.claude/projects"
    );
    Ok((conversation, keeper.into_reads()))
}
