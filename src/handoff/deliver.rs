//! Giving a saved note to the session that it is for, and a card to one that has compacted.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use ctxview_core::counted;
use ctxview_digest::text::clip;
use ctxview_meter::text::one_line;
use ctxview_transcript::conversation::{Conversation, Entry, Item};
use serde::Serialize;

use super::page::{card, reread};
use super::store::Stored;
use super::{ARRIVAL, CARRIED, NOTE_FROM, Notes, REQUEST, Subject, facts, relay};
use crate::host::paths;
use crate::platform::{Env, liveness};
use crate::state::log;
use crate::term::ago;

/// After this long the work has probably moved on.
pub(super) const FRESH_FOR: Duration = Duration::from_secs(24 * 60 * 60);
/// Up to this many calls after a note, such as a last commit, leave it worth having.
const FEW_CALLS: usize = 5;

/// What a session is told as it starts, or goes on after a compaction.
#[derive(Debug)]
pub struct Delivery {
    /// For Claude.
    pub context: Option<String>,
    pub notice: String,
}

/// How far a note still tells where the work stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Current,
    /// Its session went on a little.
    Behind,
    /// Its session went on working.
    Overtaken,
    /// It is over a day old.
    Old,
}

/// A note that is waiting.
#[derive(Debug)]
pub struct Pending {
    pub note: Stored,
    pub text: String,
    pub task: String,
    pub age: Duration,
    pub standing: Standing,
}

/// The notes that wait for a folder, the newest first, each read only as it is asked for.
pub fn pending(notes: Vec<Stored>, folder: &Path, env: &Env) -> impl Iterator<Item = Pending> {
    notes.into_iter().filter(|note| note.is_for(folder)).filter_map(|note| {
        let text = logged(note.text().map_err(Into::into), env)?;
        let task = one_line(&reread::title(&text).unwrap_or_default());
        let age = env.now.duration_since(note.saved).unwrap_or_default();
        let standing = if age < FRESH_FOR { standing(&note, folder, env) } else { Standing::Old };
        Some(Pending { task: clip(&task, 70).into_owned(), note, text, age, standing })
    })
}

fn standing(note: &Stored, folder: &Path, env: &Env) -> Standing {
    let transcript = paths::transcript_of(env, &note.session, folder);
    let conversation = transcript.and_then(|path| facts::read(&path).ok()).unwrap_or_default();
    let (mut prompts, mut calls) = (0, 0);
    for entry in conversation.entries.iter().filter(|entry| is_after(entry, note.saved)) {
        match &entry.item {
            Item::Prompt(prompt) if !prompt.text.starts_with(REQUEST) => prompts += 1,
            Item::Call(call) if !facts::saves_a_note(call) => calls += 1,
            _ => {}
        }
    }
    match (prompts, calls) {
        (0, 0) => Standing::Current,
        (_, ..=FEW_CALLS) => Standing::Behind,
        _ => Standing::Overtaken,
    }
}

fn is_after(entry: &Entry, time: SystemTime) -> bool {
    entry.time.is_some_and(|written| SystemTime::from(written) > time)
}

/// Hands a new session the note that is waiting for it, if one is. `transcript` is where its own
/// will be, and `room` what a note that is still to be made may take.
pub fn deliver(
    folder: &Path,
    transcript: Option<&Path>,
    after_clear: bool,
    room: usize,
    env: &Env,
) -> Option<Delivery> {
    if is_a_script(env) && !after_clear {
        return None;
    }
    logged(relay::collect_recent(folder, transcript, room, env), env);
    let notes = Notes::of(env);
    let mut waiting = notes.waiting();
    if after_clear {
        let is_own = |note: &Stored| note.pid.is_some() && note.pid == env.client_pid();
        // Another open session in this folder is about to clear for its own note.
        let is_free = |note: &Stored| note.pid.is_none_or(|pid| !liveness::is_running(pid, None));
        waiting.retain(|note| is_own(note) || !is_a_script(env) && is_free(note));
        waiting.sort_by_key(|note| !is_own(note));
    }
    let take =
        |it: Pending| Some((logged(notes.set_aside(&it.note).map_err(Into::into), env)??, it));
    pending(waiting, folder, env).find_map(take).map(arrival)
}

/// `claude -p`, the SDKs and CI start sessions in the user's folder that are not the user's next.
fn is_a_script(env: &Env) -> bool {
    let is_unattended = |entry: &str| entry.starts_with("sdk-") || entry.ends_with("-action");
    env.var("CLAUDE_CODE_ENTRYPOINT").is_some_and(is_unattended)
}

fn arrival((path, Pending { text, task, age, standing, .. }): (PathBuf, Pending)) -> Delivery {
    let (age, path) = (ago(age), one_line(&path.to_string_lossy()));
    let framing = match standing {
        Standing::Current => Some(format!("{ARRIVAL} It was saved {age}.")),
        Standing::Behind => Some(format!(
            "{NOTE_FROM}, {age}. It is older than the end of that session, so its work may have moved on or be done."
        )),
        Standing::Overtaken | Standing::Old => None,
    };
    let note = format!("handoff note \"{task}\", saved {age}");
    let news = match standing {
        Standing::Current => format!("this session starts with your {note}"),
        Standing::Behind => {
            format!("this session starts with your {note}, marked as older than its session's end")
        }
        Standing::Overtaken => {
            format!("Claude was not given your {note}, since its session went on working after it")
        }
        Standing::Old => format!("Claude was not given your {note}, since it is over a day old"),
    };
    let context = framing.map(|framing| format!("{framing}\n\n{text}"));
    Delivery { context, notice: format!("ctxview: {news}. It is kept at {path}") }
}

/// What follows a compaction: the card if it is wanted, and a note saved since the one before.
pub fn after_compaction(
    transcript: &Path,
    wants_card: bool,
    room: usize,
    env: &Env,
) -> Option<Delivery> {
    logged(relay::collect(transcript, u64::MAX, room, env), env);
    let note = Notes::of(env).last_of(&paths::session_of(transcript));
    if note.is_none() && !wants_card {
        return None;
    }
    let conversation = logged(facts::read(transcript).map_err(Into::into), env)?;
    let note = note.filter(|note| !has_compacted_since(&conversation, note.saved));
    let note =
        note.and_then(|note| Some((logged(note.text().map_err(Into::into), env)?, note.saved)));
    if wants_card {
        let facts = Subject { transcript, conversation: &conversation, branch: None }.facts();
        return card::write(&facts, note.as_ref().map(|(text, _)| text.as_str()), room, env);
    }
    let (text, saved) = note?;
    let is_later =
        |entry: &&Entry| matches!(entry.item, Item::Request(_)) && is_after(entry, saved);
    let since = counted(conversation.entries.iter().filter(is_later).count(), "request");
    Some(Delivery {
        context: Some(format!(
            "{CARRIED} the note that this session saved, {since} before the compaction.\n\n{text}"
        )),
        notice: format!(
            "{CARRIED} the note saved {}",
            ago(env.now.duration_since(saved).unwrap_or_default())
        ),
    })
}

/// Not counting the compaction in hand, which has had no request after it if it is recorded at all.
fn has_compacted_since(conversation: &Conversation, time: SystemTime) -> bool {
    let earlier = conversation
        .entries
        .iter()
        .rev()
        .skip_while(|entry| !matches!(entry.item, Item::Request(_)));
    earlier
        .into_iter()
        .any(|entry| matches!(entry.item, Item::Compaction(_)) && is_after(entry, time))
}

fn logged<T>(result: anyhow::Result<T>, env: &Env) -> Option<T> {
    result
        .inspect_err(|error| log::record(env, format!("cannot carry the work over: {error:#}")))
        .ok()
}
