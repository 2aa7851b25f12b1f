//! The one way that a file is replaced.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::platform::files;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    /// May be lost in a power cut: for state that can be rebuilt, and for the hot path.
    Lazy,
    /// On the disk before it replaces the old file: for what is the user's.
    Synced,
}

/// Replaces `path` whole or not at all. A link is followed, and a file keeps its mode.
/// New files and folders are private to the user.
pub fn write_file(path: &Path, bytes: &[u8], durability: Durability) -> io::Result<()> {
    let target = &files::follow_links(path);
    let folder =
        target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut draft =
        in_folder(folder, || tempfile::Builder::new().prefix(".ctxview-").tempfile_in(folder))?;
    draft.as_file_mut().write_all(bytes)?;
    if let Ok(old) = fs::metadata(target) {
        files::keep_owner(draft.as_file(), &old);
        draft.as_file().set_permissions(old.permissions())?;
    }
    if durability == Durability::Synced {
        draft.as_file().sync_all()?;
    }
    draft.persist(target).map(drop).map_err(|failure| failure.error)
}

/// Runs `create`, and once more after making `folder` if that was missing.
pub fn in_folder<T>(folder: &Path, create: impl Fn() -> io::Result<T>) -> io::Result<T> {
    match create() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            files::create_private_dir(folder)?;
            create()
        }
        result => result,
    }
}
