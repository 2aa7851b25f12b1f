//! Changing a settings file without disturbing the rest of it.

pub mod backups;
mod document;
mod turn;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use anyhow::{Context, anyhow, bail, ensure};
pub use document::Document;

use crate::platform::files;
use crate::state::{Draft, Durability, clear_drafts, write_file};

/// Claude Code writes the file too, and takes no turns with us.
const ATTEMPTS: usize = 5;

/// What came of an edit.
#[derive(Debug)]
pub struct Edited<T> {
    pub value: T,
    pub changed: bool,
    /// Where the file's former content is, if it had any and was changed.
    pub backup: Option<PathBuf>,
}

/// The error for a file that Claude Code would not load.
#[derive(Debug)]
pub struct Unparsed {
    path: PathBuf,
    pub fault: document::Fault,
}

impl fmt::Display for Unparsed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (path, fault) = (self.path.display(), &self.fault);
        write!(f, "{path}, {fault}. The file was left as it is: correct it, then try again")
    }
}

impl std::error::Error for Unparsed {}

/// Reads a file as Claude Code does. A missing one is empty.
pub fn read(path: &Path) -> anyhow::Result<Document> {
    parse(path, bytes_of(path)?.as_deref())
}

/// The right to change a file and what goes with it, which one ctxview process has at a time.
#[derive(Debug)]
pub struct Editor<'a> {
    path: &'a Path,
    keeps_backups: bool,
    _turn: Option<File>,
}

impl<'a> Editor<'a> {
    /// Of a file that is the user's, and so is backed up.
    pub fn of_settings(path: &'a Path) -> anyhow::Result<Self> {
        let editor = Self { keeps_backups: true, ..Self::of_record(path)? };
        backups::clear_drafts(path);
        Ok(editor)
    }

    /// Of a file that Claude Code keeps for itself.
    pub fn of_record(path: &'a Path) -> anyhow::Result<Self> {
        let turn = turn::take(path)?;
        clear_drafts(path);
        Ok(Self { path, keeps_backups: false, _turn: turn })
    }

    /// Applies `change` to the file, whole or not at all. If another program writes the file
    /// meanwhile, `change` is called again on the new content.
    pub fn edit<T>(
        &self,
        mut change: impl FnMut(&mut Document) -> anyhow::Result<T>,
    ) -> anyhow::Result<Edited<T>> {
        let path = self.path;
        for _ in 0..ATTEMPTS {
            let before = bytes_of(path)?;
            let mut document = parse(path, before.as_deref())?;
            let unchanged = document.to_bytes();
            let value = change(&mut document)?;
            let after = document.to_bytes();
            if after == unchanged {
                return Ok(Edited { value, changed: false, backup: None });
            }
            ensure_writable(path)?;
            let after = backups::as_last_written(&document, path).unwrap_or(after);
            let kept = before.as_deref().filter(|_| self.keeps_backups);
            let backup = kept.map(|before| backups::back_up(path, before)).transpose()?;
            let draft = Draft::of(path, &after, Durability::Synced);
            let is_done = draft.and_then(|draft| draft.put_in_place_of(before.as_deref()));
            if is_done.map_err(|error| cannot_write(path, &error))? {
                return Ok(Edited { value, changed: true, backup });
            }
        }
        bail!("another program keeps changing {}. Try again when it has finished", path.display())
    }
}

pub fn ensure_writable(path: &Path) -> anyhow::Result<()> {
    ensure!(
        !path.metadata().is_ok_and(|file| file.permissions().readonly()),
        "{} is read-only, and was left as it is. Make it writable, then try again",
        path.display()
    );
    Ok(())
}

/// Replaces a file, or says why not and what to do.
pub fn write(path: &Path, content: &[u8]) -> anyhow::Result<()> {
    write_file(path, content, Durability::Synced).map_err(|error| cannot_write(path, &error))
}

fn cannot_write(path: &Path, error: &io::Error) -> anyhow::Error {
    let remedy = match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "Free some space",
        _ => "Check that its folder is writable, or set CLAUDE_CONFIG_DIR to one that is",
    };
    anyhow!("cannot write {}: {}. {remedy}, then try again", path.display(), error.kind())
}

fn bytes_of(path: &Path) -> anyhow::Result<Option<Vec<u8>>> {
    if path.metadata().is_ok_and(|it| !it.is_file()) {
        bail!("{} is not a file. Move it away, then try again", path.display());
    }
    match files::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

fn parse(path: &Path, bytes: Option<&[u8]>) -> anyhow::Result<Document> {
    let unparsed = |fault| Unparsed { path: path.to_owned(), fault }.into();
    Document::parse(bytes.unwrap_or_default()).map_err(unparsed)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use serde_json::json;

    use super::*;

    #[test]
    fn a_write_by_another_program_during_the_edit_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.json");
        fs::write(&path, "{}").unwrap();
        Editor::of_settings(&path)
            .unwrap()
            .edit(|settings| {
                if settings.get(&["theme"]).is_none() {
                    fs::write(&path, r#"{"theme": "light"}"#)?;
                }
                settings.set(&["ours"], json!(1))
            })
            .unwrap();
        assert_eq!(read(&path).unwrap().get(&[]), Some(json!({"theme": "light", "ours": 1})));
    }

    #[test]
    fn a_change_that_fails_half_way_writes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.json");
        fs::write(&path, r#"{"list": []}"#).unwrap();
        let outcome = Editor::of_settings(&path).unwrap().edit(|settings| {
            settings.set(&["first"], json!(1))?;
            settings.set(&["list", "second"], json!(2))
        });
        assert!(outcome.unwrap_err().to_string().contains("`list`"));
        assert_eq!(fs::read_to_string(&path).unwrap(), r#"{"list": []}"#);
    }
}
