//! The files that setup puts in its folder: the plugin, and at times the binary.

use std::fs::{self, Permissions};
use std::io;
use std::path::{Component, Path, PathBuf};

use anyhow::Context;
use ctxview_meter::fingerprint;

use super::Places;
use super::receipt::{Receipt, Written};
use crate::host::settings_edit::{self, backups};
use crate::platform::files;
use crate::state::clear_drafts;

#[derive(Debug)]
pub struct Copy {
    written: Written,
    content: Vec<u8>,
    /// Of a program.
    mode: Option<Permissions>,
}

impl Copy {
    pub fn new(name: String, content: Vec<u8>, mode: Option<Permissions>) -> Self {
        Self { written: Written { name, fingerprint: Some(mark(&content)) }, content, mode }
    }

    pub fn is_outdated(&self, places: &Places) -> bool {
        files::read(&self.path(places)).ok().is_none_or(|present| present != self.content)
    }

    fn path(&self, places: &Places) -> PathBuf {
        places.folder().join(&self.written.name)
    }
}

fn mark(content: &[u8]) -> String {
    format!("{:016x}", fingerprint(content))
}

/// Makes those of `copies` the only files under `folder` that the receipt names. The others go.
pub fn list(receipt: &mut Receipt, folder: &str, copies: &[Copy]) {
    receipt.files.retain(|file| !file.name.starts_with(folder));
    let within = copies.iter().filter(|copy| copy.written.name.starts_with(folder));
    receipt.files.extend(within.map(|copy| copy.written.clone()));
    receipt.files.sort_by(|one, other| one.name.cmp(&other.name));
}

/// What it takes to go from the files of one receipt to those of another.
#[derive(Debug)]
pub struct Update<'a> {
    to_write: Vec<&'a Copy>,
    to_remove: Vec<PathBuf>,
    known: &'a [Written],
    places: &'a Places,
}

impl<'a> Update<'a> {
    pub fn of(old: &'a Receipt, new: &Receipt, copies: &'a [Copy], places: &'a Places) -> Self {
        let is_due = |copy: &&Copy| new.files.contains(&copy.written) && copy.is_outdated(places);
        let is_dropped = |file: &&Written| {
            Path::new(&file.name).components().all(|part| matches!(part, Component::Normal(_)))
                && new.files.iter().all(|kept| kept.name != file.name)
        };
        let dropped = old.files.iter().filter(is_dropped);
        Self {
            to_write: copies.iter().filter(is_due).collect(),
            to_remove: dropped.map(|file| places.folder().join(&file.name)).collect(),
            known: &old.files,
            places,
        }
    }

    pub fn is_needed(&self) -> bool {
        !(self.to_write.is_empty() && self.to_remove.is_empty())
    }

    pub fn write(&self) -> anyhow::Result<()> {
        for copy in &self.to_write {
            let path = copy.path(self.places);
            self.make_way(&path)?;
            settings_edit::write(&path, &copy.content)?;
            if let Some(mode) = &copy.mode {
                fs::set_permissions(&path, mode.clone())
                    .with_context(|| format!("cannot make {} a program", path.display()))?;
            }
        }
        Ok(())
    }

    /// With the folders that this leaves empty.
    pub fn remove(&self) -> anyhow::Result<()> {
        let root = self.places.folder();
        for path in &self.to_remove {
            self.make_way(path)?;
            remove_file(path)?;
            let folders = path.ancestors().skip(1).take_while(|folder| *folder != root);
            let _ = folders.map(fs::remove_dir).find(Result::is_err);
        }
        Ok(())
    }

    /// Backs up a file that is not as setup wrote it.
    fn make_way(&self, path: &Path) -> anyhow::Result<()> {
        clear_drafts(path);
        let Ok(present) = files::read(path) else { return Ok(()) };
        let is_as_written = |file: &Written| {
            self.places.folder().join(&file.name) == path
                && file.fingerprint.as_ref().is_none_or(|noted| *noted == mark(&present))
        };
        if !self.known.iter().any(is_as_written) {
            backups::keep(path, &present, &backups::folder(&self.places.settings()))?;
        }
        // Windows lets a running program be renamed, but not replaced or removed.
        if cfg!(windows) && path.extension().is_some_and(|ending| ending == "exe") {
            let old = path.with_extension("old");
            let _ = fs::rename(path, &old);
            let _ = fs::remove_file(old);
        }
        Ok(())
    }
}

/// If it is there.
pub fn remove_file(path: &Path) -> anyhow::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
    }
}
