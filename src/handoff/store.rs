//! Saved handoff notes. They are the user's: delivering one moves it, and nothing removes it.
//!
//! A note is a Markdown file named `<time>.<folder>.<pid>.<session>.md`, in `waiting/` until a session takes it.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::platform::{Env, files};
use crate::state::{Durability, StateDir, file_name, write_file};

#[derive(Debug)]
pub struct Notes {
    kept: PathBuf,
    waiting: PathBuf,
}

#[derive(Debug)]
pub struct Waiting {
    name: String,
    session: String,
    /// The client process in which it was saved.
    pub pid: Option<u32>,
    pub saved: SystemTime,
}

impl Notes {
    pub fn of(env: &Env) -> Self {
        let kept = StateDir::of(env).data().join("handoffs");
        Self { waiting: kept.join("waiting"), kept }
    }

    /// An earlier note of the same session that is still waiting is set aside.
    pub fn save(&self, text: &str, folder: &Path, session: &str, env: &Env) -> io::Result<PathBuf> {
        let (earlier, session) = (self.waiting_for(folder), file_name(session));
        let time =
            jiff::Timestamp::try_from(env.now).unwrap_or_default().strftime("%Y%m%dT%H%M%S%3fZ");
        let name = format!("{time}.{}.{}.{session}.md", key(folder), env.client_pid().unwrap_or(0));
        let path = self.waiting.join(&name);
        write_file(&path, text.as_bytes(), Durability::Synced)?;
        for note in earlier.iter().filter(|note| note.session == session && note.name != name) {
            self.take(note)?;
        }
        Ok(path)
    }

    pub fn none_waiting(&self) -> bool {
        files::children(&self.waiting).next().is_none()
    }

    pub fn waiting_for(&self, folder: &Path) -> Vec<Waiting> {
        let folder = key(folder);
        let parse = |path: PathBuf| {
            let name = path.file_name()?.to_str()?;
            let [_, its_folder, pid, session, "md"] = name.split('.').collect::<Vec<_>>()[..]
            else {
                return None;
            };
            let saved = path.metadata().ok()?.modified().ok()?;
            let pid = pid.parse().ok().filter(|pid| *pid != 0);
            (its_folder == folder).then(|| Waiting {
                name: name.to_owned(),
                session: session.to_owned(),
                pid,
                saved,
            })
        };
        files::children(&self.waiting).filter_map(parse).collect()
    }

    /// Where the note is from now on, and its text. Of sessions that start together, only one gets it.
    pub fn take(&self, note: &Waiting) -> io::Result<Option<(PathBuf, String)>> {
        let (from, to) = (self.waiting.join(&note.name), self.kept.join(&note.name));
        match files::read(&from).and_then(|bytes| fs::rename(&from, &to).map(|()| bytes)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => Ok(Some((to, files::decode(&bytes?)))),
        }
    }
}

fn key(folder: &Path) -> String {
    file_name(&folder.to_string_lossy()).trim_start_matches('-').to_owned()
}
