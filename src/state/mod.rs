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

pub use locked::{Locked, peek};
pub use sweep::sweep;
pub use write::{Durability, in_folder, write_file};

use crate::platform::{Env, files};

const FORMAT: &str = "v1";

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

/// A safe file name for an id, a path or any other key. A plain id stays as it is.
pub fn file_name(key: &str) -> String {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    if (1..=64).contains(&key.len()) && key.chars().all(plain) {
        return key.to_owned();
    }
    let readable: Vec<char> =
        key.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
    let tail: String = readable[readable.len().saturating_sub(40)..].iter().collect();
    format!("{tail}_{:016x}", ctxview_meter::fingerprint(key))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_is_a_path_stays_one_name() {
        for key in ["../../etc/passwd", "/", "..", "", r"C:\x", "a\0b", &"é".repeat(300)] {
            let name = file_name(key);
            assert!(
                name.len() <= 64
                    && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)),
                "{name}"
            );
        }
        assert_ne!(file_name("/a/b"), file_name("/a-b"));
    }
}
