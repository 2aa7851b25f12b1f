//! Copies of what an edit replaces: the last beside the file, and every one in a folder.

use std::path::{Path, PathBuf};

use ctxview_meter::fingerprint;

use super::{Document, write};
use crate::platform::files;
use crate::state;

/// Beside the settings. Nothing that is put there is ever removed.
pub fn folder(settings: &Path) -> PathBuf {
    settings.with_file_name("ctxview-backups")
}

/// Keeps `content`, which `file` now has, under the time of its last change.
pub fn keep(file: &Path, content: &[u8], folder: &Path) -> anyhow::Result<()> {
    let changed = file.metadata().and_then(|it| it.modified()).ok();
    let time = changed.and_then(|it| jiff::Timestamp::try_from(it).ok()).unwrap_or_default();
    let name = format!(
        "{}-{:08x}-{}",
        time.strftime("%Y%m%dT%H%M%S%.3fZ"),
        fingerprint(content) as u32,
        file.file_name().unwrap_or_default().display()
    );
    write(&folder.join(name), content)
}

fn last(settings: &Path) -> PathBuf {
    let mut backup = settings.to_owned();
    backup.as_mut_os_string().push(".ctxview-backup");
    backup
}

pub(super) fn back_up(settings: &Path, content: &[u8]) -> anyhow::Result<PathBuf> {
    keep(settings, content, &folder(settings))?;
    write(&last(settings), content).map(|()| last(settings))
}

pub(super) fn clear_drafts(settings: &Path) {
    state::clear_drafts(&last(settings));
    state::clear_drafts(&folder(settings).join("any"));
}

/// The last backup, if `document` only undoes the last edit and the file has not been laid out anew
/// since. Adding a key breaks up an object that was on one line, and removing the key does not join
/// it again.
pub(super) fn as_last_written(document: &Document, settings: &Path) -> Option<Vec<u8>> {
    let content = |document: &Document| document.get(&[]).map(|all| all.to_string());
    let backup = files::read(&last(settings)).ok()?;
    let is_undone = content(&Document::parse(&backup).ok()?) == content(document);
    (is_undone && is_laid_out_alike(&backup, &document.to_bytes())).then_some(backup)
}

/// By what stands before the first key: the byte order mark, the line end and the indent.
fn is_laid_out_alike(earlier: &[u8], now: &[u8]) -> bool {
    let lead = memchr::memchr(b'"', earlier).map(|at| &earlier[..=at]);
    let lines = lead.filter(|lead| lead.contains(&b'\n'));
    lines.map_or(earlier.first() == now.first(), |lead| now.starts_with(lead))
}
