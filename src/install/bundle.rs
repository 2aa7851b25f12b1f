//! The plugin's files, carried in the binary.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use walkdir::{DirEntry, WalkDir};

use crate::host::settings_edit;
use crate::platform::{files, shell};

/// Each file's path within the plugin, and its content.
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/plugin_files.rs"));

/// Tells the launcher which binary ran setup.
const BINARY_PATH: &str = "binary-path";

/// The binary that the copy in `folder` runs.
pub fn binary_of(folder: &Path) -> Option<PathBuf> {
    Some(files::decode(&files::read(&folder.join(BINARY_PATH)).ok()?).lines().next()?.into())
}

/// What it takes to bring a folder in line with this binary.
#[derive(Debug)]
pub struct Update {
    to_write: Vec<(PathBuf, Vec<u8>)>,
    /// Left by another version. Claude Code would go on offering an old skill.
    to_remove: Vec<PathBuf>,
}

impl Update {
    pub fn of(folder: &Path, binary: &Path) -> Self {
        // A checkout on Windows may have CRLF line ends, which the shell would take for text.
        let content = |bytes: &[u8]| match str::from_utf8(bytes) {
            Ok(text) => text.replace("\r\n", "\n").into_bytes(),
            Err(_) => bytes.to_vec(),
        };
        let wanted: Vec<(PathBuf, Vec<u8>)> = (FILES.iter().map(|(name, it)| (*name, content(it))))
            .chain([(BINARY_PATH, (shell::spell(binary) + "\n").into_bytes())])
            .map(|(name, text)| (folder.join(name), text))
            .collect();
        let to_remove = files_in(&folder.join("skills"))
            .filter(|file| wanted.iter().all(|(path, _)| path != file))
            .collect();
        let differs = |(path, text): &(PathBuf, Vec<u8>)| {
            files::read(path).ok().is_none_or(|present| present != *text)
        };
        Self { to_write: wanted.into_iter().filter(differs).collect(), to_remove }
    }

    pub fn is_needed(&self) -> bool {
        !(self.to_write.is_empty() && self.to_remove.is_empty())
    }

    pub fn apply(&self) -> anyhow::Result<()> {
        for (path, text) in &self.to_write {
            settings_edit::write(path, text)?;
        }
        for path in &self.to_remove {
            fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        Ok(())
    }
}

/// At any depth, without hidden ones.
fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let entries = WalkDir::new(folder).into_iter().filter_entry(is_shown).flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

    fn content_of(name: &str) -> Option<&'static [u8]> {
        FILES.iter().find(|(path, _)| *path == name).map(|(_, content)| *content)
    }

    #[test]
    fn every_file_that_claude_code_would_load_from_the_repository_is_carried() {
        let checkout = Path::new(CHECKOUT);
        let folders = [".claude-plugin", "agents", "commands", "hooks", "mod", "skills"];
        let files = folders.iter().flat_map(|folder| files_in(&checkout.join(folder)));
        for file in files.chain([checkout.join("hooks.json")]) {
            let name = shell::spell(file.strip_prefix(checkout).unwrap());
            if !name.starts_with("mod/tests/") && !name.starts_with(".claude-plugin/types/") {
                assert_eq!(content_of(&name), Some(&*fs::read(&file).unwrap()), "{name}");
            }
        }
    }

    #[test]
    fn every_script_that_the_plugin_runs_is_carried() {
        for script in files_in(&Path::new(CHECKOUT).join("scripts")) {
            let name = shell::spell(script.strip_prefix(CHECKOUT).unwrap());
            let is_run =
                FILES.iter().any(|(_, text)| files::decode(text).contains(&format!("/{name}")));
            assert_eq!(content_of(&name).is_some(), is_run, "{name}");
        }
    }

    #[test]
    fn an_update_repairs_a_changed_file_and_drops_an_old_skill() {
        let folder = tempfile::tempdir().unwrap();
        let update = || Update::of(folder.path(), Path::new("/bin/ctxview"));
        update().apply().unwrap();
        assert!(!update().is_needed());

        let (hooks, old) =
            (folder.path().join("hooks.json"), folder.path().join("skills/old/x.md"));
        settings_edit::write(&hooks, b"{}").unwrap();
        settings_edit::write(&old, b"old").unwrap();
        update().apply().unwrap();
        assert_eq!(fs::read(hooks).ok().as_deref(), content_of("hooks.json"));
        assert!(!old.exists());
    }
}
