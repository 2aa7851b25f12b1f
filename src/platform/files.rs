//! Where the user's files go, and how they are kept private.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use crate::env::Env;

/// The folder in which programs keep this user's state.
pub fn state_home(env: &Env) -> PathBuf {
    let (variable, in_home) = match std::env::consts::OS {
        "windows" => ("LOCALAPPDATA", "AppData/Local"),
        "macos" => ("XDG_STATE_HOME", "Library/Application Support"),
        _ => ("XDG_STATE_HOME", ".local/state"),
    };
    let chosen = env.path(variable).filter(|path| path.is_absolute());
    // With no home at all, a path that cannot be created is safer than one that others can write to.
    let nowhere = || PathBuf::from(if cfg!(windows) { "NUL" } else { "/dev/null" });
    chosen.or_else(|| Some(env.home.as_ref()?.join(in_home))).unwrap_or_else(nowhere)
}

/// Makes a folder and its missing parents, for the user alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Options under which a new file is for the user alone.
pub fn private_file() -> OpenOptions {
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// The file that `path` leads to, whether or not it exists yet.
pub fn follow_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let next = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default()
}
