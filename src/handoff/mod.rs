//! A note to start a fresh session from: made from the transcript, saved on request, delivered once.

mod facts;
mod note;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use facts::Facts;
pub use note::Note;

use crate::env::Env;
use crate::git::Worktree;
use crate::hooks::{Hook, Reply};
use crate::host::paths;
use crate::platform::{liveness, shell};
use crate::state::log;
use crate::state::notes::{Notes, Waiting};
use crate::view::text::one_line;

/// After this long the work has probably moved on.
const FRESH_FOR: Duration = Duration::from_secs(24 * 60 * 60);

const REQUEST: &str = "I would like a handoff to a fresh session.";
const ARRIVAL: &str =
    "ctxview: the user saved this handoff note in an earlier session, for the work to go on from.";

/// How Claude makes a handoff.
pub fn steps(env: &Env) -> String {
    format!(
        "`{} handoff --save` takes, on standard input, up to 300 words of Markdown on where the work stands and what comes next. \
         It adds the task, the open to-do items, the files changed and the failed commands, and saves the note. \
         After /clear, the new session starts with that note.",
        shell::own_command(env)
    )
}

/// What `/ctxview handoff` says to Claude in the user's name.
pub fn request(env: &Env) -> String {
    format!("{REQUEST} {} Please save one now, and then tell me that I can run /clear.", steps(env))
}

/// The folder that a command's note is for. A command may run below the one that its session started in.
pub fn folder_of_command(env: &Env, transcript: &Path) -> PathBuf {
    let is_project =
        |folder: &&Path| paths::transcripts_of(env, folder).as_deref() == transcript.parent();
    let project =
        env.cwd.ancestors().find(is_project).map_or_else(|| paths::project(env), Path::to_owned);
    folder(&project, &env.cwd)
}

/// The folder that a session started in, though its shell may have moved below it since.
pub fn project_of<'a>(transcript: &Path, cwd: &'a Path) -> Option<&'a Path> {
    let name = transcript.parent()?.file_name()?;
    cwd.ancestors().find(|folder| name == paths::folder_name(folder).as_str())
}

/// The session's project, unless it has moved into a worktree of its own.
fn folder(project: &Path, cwd: &Path) -> PathBuf {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let project = real(project);
    let own = Worktree::around(&real(cwd))
        .filter(|worktree| worktree.is_linked() && !project.starts_with(&worktree.root));
    own.map_or(project, |worktree| worktree.root)
}

/// Hands a new session the note that is waiting for it, if one is.
pub fn deliver(hook: &Hook) -> Reply {
    let (env, payload) = (hook.env, hook.payload);
    let notes = Notes::of(env);
    let after_clear = payload.source.as_deref() == Some("clear");
    if !(after_clear || payload.source.as_deref() == Some("startup"))
        || payload.agent_id.is_some()
        || notes.none_waiting()
    {
        return Reply::default();
    }
    let project = payload.project(env);
    let mut waiting =
        notes.waiting_for(&folder(&project, payload.cwd.as_deref().unwrap_or(&project)));
    let is_own = |note: &Waiting| note.pid.is_some() && note.pid == env.client_pid();
    if after_clear {
        // Another open session in this folder is about to clear for its own note.
        waiting.retain(|note| {
            is_own(note) || note.pid.is_none_or(|pid| !liveness::is_running(pid, None))
        });
    }
    waiting.sort_by_key(|note| std::cmp::Reverse((after_clear && is_own(note), note.saved)));

    let take = |note: &Waiting| {
        let taken = notes.take(note).inspect_err(|error| {
            log::record(env, format!("cannot deliver a handoff note: {error}"))
        });
        Some((taken.ok()??, env.now.duration_since(note.saved).unwrap_or_default()))
    };
    let Some(((path, text), age)) = waiting.iter().find_map(take) else { return Reply::default() };
    let path = one_line(&path.to_string_lossy());
    if age >= FRESH_FOR {
        let notice = format!(
            "ctxview: a handoff note for this folder is over a day old, so Claude was not given it. It is at {path}"
        );
        return Reply { notice: Some(notice), ..Reply::default() };
    }
    Reply {
        notice: Some(format!(
            "ctxview: this session starts with your handoff note, which is kept at {path}"
        )),
        ..Reply::saying(Some(format!("{ARRIVAL}\n\n{text}")))
    }
}
