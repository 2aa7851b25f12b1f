//! A note to start a fresh session from: made from the transcript, saved on request, delivered once.

mod facts;
mod note;
mod store;

use std::path::{Path, PathBuf};
use std::time::Duration;

use ctxview_meter::text::one_line;
pub use facts::Facts;
pub use note::Note;
pub use store::Notes;
use store::Waiting;

use crate::host::paths;
use crate::platform::git::Worktree;
use crate::platform::{Env, liveness, shell};
use crate::state::log;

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
    folder(paths::project_of(transcript, &env.cwd).unwrap_or(&paths::project(env)), &env.cwd)
}

/// The session's project, unless it has moved into a worktree of its own.
fn folder(project: &Path, cwd: &Path) -> PathBuf {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let project = real(project);
    let own = Worktree::around(&real(cwd))
        .filter(|worktree| worktree.is_linked() && !project.starts_with(&worktree.root));
    own.map_or(project, |worktree| worktree.root)
}

/// What a new session is told of a note.
#[derive(Debug)]
pub struct Delivery {
    /// For Claude.
    pub context: Option<String>,
    pub notice: String,
}

/// Hands a new session the note that is waiting for it, if one is.
pub fn deliver(project: &Path, cwd: &Path, after_clear: bool, env: &Env) -> Option<Delivery> {
    let notes = Some(Notes::of(env)).filter(|notes| !notes.none_waiting())?;
    let mut waiting = notes.waiting_for(&folder(project, cwd));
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
    let ((path, text), age) = waiting.iter().find_map(take)?;
    let path = one_line(&path.to_string_lossy());
    let context = (age < FRESH_FOR).then(|| format!("{ARRIVAL}\n\n{text}"));
    let news = match context {
        Some(_) => "this session starts with your handoff note, which is kept",
        None => {
            "a handoff note for this folder is over a day old, so Claude was not given it. It is"
        }
    };
    Some(Delivery { context, notice: format!("ctxview: {news} at {path}") })
}
