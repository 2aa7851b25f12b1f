//! What is remembered between runs.
//!
//! Everything is under one private folder, in a subfolder named for the format's version:
//!
//! ```text
//! v1/sessions/<id>/   one session's files, swept a week after its last change
//! v1/cache/           what can be worked out again, swept likewise
//! v1/data/            the user's: choices, handoff notes, savings. Never swept
//! v1/log              recent problems
//! ```

mod locked;
pub mod log;
pub mod savings;
mod sweep;
mod write;

use std::path::{Path, PathBuf};

use ctxview_meter::places::FORMAT;
pub use ctxview_meter::places::file_name;
pub use locked::{Locked, PATIENCE, peek, wait_for};
pub use sweep::sweep;
pub use write::{Draft, Durability, clear_drafts, in_folder, write_file};

use crate::platform::{Env, files};

#[derive(Debug, Clone)]
pub struct StateDir(PathBuf);

impl StateDir {
    /// Where the state is, or will be: folders are made by the first write into them.
    pub fn of(env: &Env) -> Self {
        let root =
            env.path("CTXVIEW_STATE_DIR").unwrap_or_else(|| files::state_home(env).join("ctxview"));
        Self(root.join(FORMAT))
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn sessions(&self) -> PathBuf {
        self.0.join("sessions")
    }

    pub fn session(&self, id: &str) -> PathBuf {
        self.sessions().join(file_name(id))
    }

    pub fn cache(&self) -> PathBuf {
        self.0.join("cache")
    }

    pub fn data(&self) -> PathBuf {
        self.0.join("data")
    }
}
