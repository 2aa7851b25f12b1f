//! Carrying the work over: a note for a fresh session, a card after a compaction, and recall of
//! what neither had room for. All of it comes from the transcript, with no model call.

mod deliver;
mod facts;
mod page;
pub mod recall;
pub mod relay;
mod store;

use std::path::{Path, PathBuf};

use ctxview_core::Tokens;
use ctxview_transcript::conversation::Conversation;
pub use deliver::{Delivery, Pending, Standing, after_compaction, deliver, pending};
use facts::Facts;
pub use facts::read;
use page::note::{self, Origin};
pub use store::{Address, Notes};

use crate::gauge;
use crate::host::paths;
use crate::platform::git::Worktree;
use crate::platform::{Env, shell};

// By these words a later reading of a transcript knows what ctxview put there.
const REQUEST: &str = "I would like a handoff to a fresh session.";
pub const GO_ON: &str = "Please go on from the handoff note.";
const NOTE_FROM: &str = "ctxview: the user saved this handoff note in an earlier session";
const ARRIVAL: &str =
    "ctxview: the user saved this handoff note in an earlier session, for the work to go on from.";
const CARRIED: &str = "ctxview: carried over";

/// The most that the words before a note take.
const FRAMING: usize = 260;

/// How Claude makes a handoff.
pub fn steps(env: &Env) -> String {
    format!(
        "`{} handoff --save` takes, on standard input, up to 300 words of Markdown on where the work stands and what comes next. \
         It adds the task, the open to-do items, the files changed and the failed commands, and saves the note. \
         After /clear, the new session starts with that note.",
        shell::own_command(env)
    )
}

/// What `/ctxview handoff` says to Claude in the user's name, or `/ctxview fresh`, which clears by
/// itself. `None` if the window has no room left for the exchange.
pub fn request(transcript: Option<&Path>, clears: bool, env: &Env) -> Option<String> {
    /// The request, 300 words in answer, and the result of saving them.
    const EXCHANGE: Tokens = Tokens(2_000);
    let reading = gauge::peek(env, transcript, &paths::project(env), None).reading;
    let then = if clears { "stop there" } else { "tell me that I can run /clear" };
    let has_room = reading.fill().is_none_or(|fill| fill.headroom().tokens() > EXCHANGE);
    has_room.then(|| format!("{REQUEST} {} Please save one now, and then {then}.", steps(env)))
}

/// A session, as far as a note is to tell of it.
#[derive(Debug, Clone, Copy)]
pub struct Subject<'a> {
    pub transcript: &'a Path,
    /// From [`read`].
    pub conversation: &'a Conversation,
    /// The one that is checked out now, where that is known.
    pub branch: Option<&'a str>,
}

impl Subject<'_> {
    /// The note, as Markdown that fits in `room` characters with the words that will introduce it.
    pub fn note(&self, own_words: &str, room: usize, env: &Env) -> anyhow::Result<String> {
        let (facts, folder) = (self.facts(), self.project());
        anyhow::ensure!(
            !facts.is_empty() || !own_words.trim().is_empty(),
            "{} has no conversation to hand over; name another with --transcript",
            self.transcript.display()
        );
        // The client writes `HEAD` outside a repository too.
        let recorded = self.conversation.about.git_branch.as_deref().filter(|name| *name != "HEAD");
        let session = &paths::session_of(self.transcript);
        let origin =
            Origin { session, folder: folder.as_deref(), branch: self.branch.or(recorded) };
        note::write(&facts, origin, own_words, room.saturating_sub(FRAMING), env)
    }

    fn facts(&self) -> Facts {
        Facts::of(self.conversation.numbered(), self.project().as_deref())
    }

    /// Its shell may have moved below that since.
    fn project(&self) -> Option<PathBuf> {
        let cwd = Path::new(self.conversation.about.cwd.as_deref()?);
        let began_in = || first_folder(self.transcript).filter(|first| cwd.starts_with(first));
        let filed_under = paths::project_of(self.transcript, cwd).map(Path::to_owned);
        filed_under.or_else(began_in).or_else(|| Some(cwd.to_owned()))
    }
}

/// For a transcript that has been copied out of its project's folder.
fn first_folder(transcript: &Path) -> Option<PathBuf> {
    let mut lines =
        ctxview_transcript::lines::Lines::new(crate::platform::files::open(transcript).ok()?);
    loop {
        let line = lines.next_line().ok()??.bytes().unwrap_or_default();
        let record: serde_json::Value = serde_json::from_slice(line).unwrap_or_default();
        if let Some(cwd) = record["cwd"].as_str() {
            return Some(cwd.into());
        }
    }
}

/// The folder that notes are saved for and delivered in: the session's project, unless it has
/// moved into a worktree of its own.
///
/// `cwd` may be below the project. After `/cd`, only the transcript's place tells the new one.
pub fn folder(transcript: Option<&Path>, project: &Path, cwd: &Path) -> PathBuf {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let project = real(transcript.and_then(|it| paths::project_of(it, cwd)).unwrap_or(project));
    let own = Worktree::around(&real(cwd))
        .filter(|worktree| worktree.is_linked() && !project.starts_with(&worktree.root));
    own.map_or(project, |worktree| worktree.root)
}
