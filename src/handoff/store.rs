//! Saved handoff notes. They are the user's: delivering one moves it, and nothing removes it.
//!
//! A note is a Markdown file named `<time>.<folder>.<pid>.<session>.md`, in `waiting/` until a session takes it.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::platform::{Env, files};
use crate::state::{Durability, StateDir, file_name, write_file};

#[derive(Debug)]
pub struct Notes {
    kept: PathBuf,
    waiting: PathBuf,
}

/// Whose a note is, and where it is to go.
#[derive(Debug, Serialize, Deserialize)]
pub struct Address {
    pub session: String,
    pub folder: String,
    /// The client process in which it was saved.
    pub pid: Option<u32>,
    pub saved: SystemTime,
}

#[derive(Debug)]
pub struct Stored {
    pub path: PathBuf,
    folder: String,
    pub session: String,
    pub pid: Option<u32>,
    pub saved: SystemTime,
}

impl Address {
    pub fn now(session: &str, folder: &Path, env: &Env) -> Self {
        let (session, folder) = (session.to_owned(), folder.to_string_lossy().into_owned());
        Self { session, folder, pid: env.client_pid(), saved: env.now }
    }

    fn name(&self) -> String {
        let (time, folder) = (
            jiff::Timestamp::try_from(self.saved).unwrap_or_default().strftime("%Y%m%dT%H%M%S%3fZ"),
            key(Path::new(&self.folder)),
        );
        format!("{time}.{folder}.{}.{}.md", self.pid.unwrap_or(0), file_name(&self.session))
    }
}

impl Stored {
    fn at(path: PathBuf) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let [_, folder, pid, session, "md"] = name.split('.').collect::<Vec<_>>()[..] else {
            return None;
        };
        let (folder, session) = (folder.to_owned(), session.to_owned());
        let (pid, saved) =
            (pid.parse().ok().filter(|pid| *pid != 0), path.metadata().ok()?.modified().ok()?);
        Some(Self { path, folder, session, pid, saved })
    }

    pub fn is_for(&self, folder: &Path) -> bool {
        self.folder == key(folder)
    }

    pub fn text(&self) -> io::Result<String> {
        files::read(&self.path).map(|bytes| files::decode(&bytes))
    }
}

impl Notes {
    pub fn of(env: &Env) -> Self {
        let kept = StateDir::of(env).data().join("handoffs");
        Self { waiting: kept.join("waiting"), kept }
    }

    /// Where a note waits.
    pub fn place(&self, address: &Address) -> PathBuf {
        self.waiting.join(address.name())
    }

    /// An earlier note of the same session that is still waiting is set aside.
    pub fn save(&self, text: &str, address: &Address) -> io::Result<()> {
        let (earlier, path) = (self.waiting(), self.place(address));
        write_file(&path, text.as_bytes(), Durability::Synced)?;
        fs::File::options().write(true).open(&path)?.set_modified(address.saved)?;
        let session = file_name(&address.session);
        let is_replaced = |note: &&Stored| {
            note.session == session && note.is_for(Path::new(&address.folder)) && note.path != path
        };
        earlier.iter().filter(is_replaced).try_for_each(|note| self.set_aside(note).map(drop))
    }

    /// For any folder, the newest first.
    pub fn waiting(&self) -> Vec<Stored> {
        let mut notes = Vec::from_iter(files::children(&self.waiting).filter_map(Stored::at));
        notes.sort_by_key(|note| std::cmp::Reverse(note.saved));
        notes
    }

    /// The last note that a session saved, whether or not it is still waiting.
    pub fn last_of(&self, session: &str) -> Option<Stored> {
        let ending = format!(".{}.md", file_name(session));
        let all = files::children(&self.waiting).chain(files::children(&self.kept));
        let own = all.filter(|path| path.to_string_lossy().ends_with(&ending));
        own.filter_map(Stored::at).max_by_key(|note| note.saved)
    }

    /// Whether the note at this address has been stored, or a later one of its session.
    pub fn has(&self, address: &Address) -> bool {
        let name =
            |note: Stored| note.path.file_name().map(|name| name.to_string_lossy().into_owned());
        self.last_of(&address.session).and_then(name) >= Some(address.name())
    }

    /// Ends a note's wait, and gives its place from now on. Of sessions that start together, only
    /// one gets it.
    pub fn set_aside(&self, note: &Stored) -> io::Result<Option<PathBuf>> {
        let to = self.kept.join(note.path.file_name().unwrap_or_default());
        match fs::rename(&note.path, &to) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            moved => moved.map(|()| Some(to)),
        }
    }
}

fn key(folder: &Path) -> String {
    file_name(&folder.to_string_lossy()).trim_start_matches('-').to_owned()
}
