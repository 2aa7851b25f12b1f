//! Saving from inside the client's sandbox, where a command cannot write the state folder.
//!
//! The command prints a receipt with what was written for the note, and the client puts that in the
//! transcript. The next ctxview outside the sandbox to need the note makes it from there.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::Context;
use ctxview_transcript::conversation::{Conversation, Item};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::deliver::FRESH_FOR;
use super::page::Cleaner;
use super::{Address, Notes, Subject, facts};
use crate::host::paths;
use crate::platform::{Env, files};
use crate::term::format::harmless_json;

const MARK: &str = "ctxview: held in the transcript until it can be stored: ";

/// A session that starts looks this far into the end of so many others. A note further back than
/// that has been overtaken by the work.
const LAST_BYTES: u64 = 1 << 20;
const LAST_SESSIONS: usize = 20;

#[derive(Debug, Serialize, Deserialize)]
struct Receipt {
    #[serde(flatten)]
    address: Address,
    words: String,
}

/// Whether this process runs in the sandbox of the session that `transcript` is of.
pub fn is_available(transcript: &Path, env: &Env) -> bool {
    env.is_on("SANDBOX_RUNTIME") && env.session_id() == Some(&paths::session_of(transcript))
}

/// The line to print.
pub fn receipt(address: Address, own_words: &str, env: &Env) -> serde_json::Result<String> {
    let receipt = Receipt { address, words: Cleaner::new(env).text(own_words) };
    Ok(format!("{MARK}{}", harmless_json(&serde_json::to_string(&receipt)?)))
}

pub(super) fn is_receipt(line: &str) -> bool {
    line.starts_with(MARK)
}

/// Stores the notes that a folder's latest sessions have left receipts for. They are `beside` the
/// transcript of the current one.
pub fn collect_recent(
    folder: &Path,
    beside: Option<&Path>,
    room: usize,
    env: &Env,
) -> anyhow::Result<()> {
    let is_recent = |path: &&Path| {
        let changed = path.metadata().and_then(|file| file.modified());
        changed.is_ok_and(|changed| changed + FRESH_FOR > env.now)
    };
    let transcripts = beside
        .and_then(Path::parent)
        .map(Path::to_owned)
        .or_else(|| paths::transcripts_of(env, folder));
    let newest = transcripts.as_deref().map(paths::newest_transcripts).unwrap_or_default();
    let mut recent =
        newest.iter().map(|path| path.as_path()).take(LAST_SESSIONS).take_while(is_recent);
    recent.try_for_each(|transcript| collect(transcript, LAST_BYTES, room, env))
}

/// Stores a session's last note, if its receipt is within `last` bytes of the transcript's end.
pub(super) fn collect(transcript: &Path, last: u64, room: usize, env: &Env) -> anyhow::Result<()> {
    if !has_mark(transcript, last).unwrap_or(false) {
        return Ok(());
    }
    let (mut conversation, notes) = (facts::read(transcript)?, Notes::of(env));
    let Some((at, receipt)) = last_receipt(&conversation) else { return Ok(()) };
    if receipt.address.session != paths::session_of(transcript) || notes.has(&receipt.address) {
        return Ok(());
    }
    conversation.entries.truncate(at);
    let subject = Subject { transcript, conversation: &conversation, branch: None };
    let note = subject.note(&receipt.words, room, env)?;
    notes.save(&note, &receipt.address).context("cannot store a note that was saved in the sandbox")
}

fn has_mark(transcript: &Path, last: u64) -> io::Result<bool> {
    let mut file = files::open(transcript)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(last)))?;
    files::has_any(file.take(last), &[MARK])
}

/// Only the result of a call that saves counts: a file that Claude reads could have the same line.
fn last_receipt(conversation: &Conversation) -> Option<(usize, Receipt)> {
    let mut saving = FxHashSet::default();
    let receipts =
        conversation.entries.iter().enumerate().filter_map(|(at, entry)| match &entry.item {
            Item::Call(call) if facts::saves_a_note(call) => {
                saving.insert(&call.id);
                None
            }
            Item::Result(outcome) if saving.contains(&outcome.call_id) => {
                let json =
                    outcome.text.text.lines().rev().find_map(|line| line.strip_prefix(MARK))?;
                Some((at, serde_json::from_str(json).ok()?))
            }
            _ => None,
        });
    receipts.last()
}
