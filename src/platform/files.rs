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
    chosen.unwrap_or_else(|| home(env).join(in_home))
}

/// With no home at all, a path that cannot be created is safer than one that others can write to.
pub fn home(env: &Env) -> PathBuf {
    env.home.clone().unwrap_or_else(|| if cfg!(windows) { "NUL" } else { "/dev/null" }.into())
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

/// Makes an existing file the user's alone. On Windows that is up to its folder.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn make_private(path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    Ok(())
}

/// Gives a replacement the owner of the old file, so that a run under `sudo` locks nobody out.
/// Only root can, and for anyone else there is no need.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn keep_owner(new: &fs::File, old: &fs::Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(new, Some(old.uid()), Some(old.gid()));
    }
}

/// The file that `path` leads to, whether or not it exists yet.
pub fn follow_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let next = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default()
}
