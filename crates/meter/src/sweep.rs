//! Removes the sessions and the cache entries that have not changed for a week.

use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use ctxview_core::System;
use ctxview_core::system::{Durability, FileKind};

use crate::state::StateDir;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const KEPT_FOR: Duration = DAY.saturating_mul(7);

/// Claude Code waits for a hook to end, so a long sweep is done in parts of this many entries.
const PART: usize = 200;
const REST: Duration = Duration::from_secs(10);

/// A sweep starts once a day. What cannot be removed is tried again by the next.
pub fn sweep(system: &dyn System) {
    let _ = sweep_part(system, PART);
}

/// The file `swept` is rewritten by each part, so its age tells when the next is due. While a sweep
/// is unfinished, the file holds the number of entries kept so far, which the next part skips.
fn sweep_part(system: &dyn System, size: usize) -> io::Result<()> {
    let (state, now) = (StateDir::of(system), system.now());
    let marker = state.root().join("swept");
    let stat = system.stat(&marker);
    let age = stat.map(|it| now.duration_since(it.modified).unwrap_or_default());
    let kept = stat
        .filter(|it| it.size > 0)
        .and_then(|_| system.read_text(&marker).ok()?.parse::<usize>().ok());
    if age.is_some_and(|age| age < if kept.is_some() { REST } else { DAY }) {
        return Ok(());
    }
    crate::backups::remove_expired(system);
    let mut entries = [system.list(&state.sessions()), system.list(&state.cache())].concat();
    if entries.is_empty() && kept.is_none() {
        return Ok(());
    }
    system.write(&marker, b"", Durability::Lazy)?;
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    let mut kept = kept.unwrap_or(0);
    let rest = entries.get(kept..).unwrap_or_default();
    for (path, kind) in rest.iter().take(size) {
        let stays = changed_since(system, path, *kind, now - KEPT_FOR)
            || remove(system, path, *kind).is_err();
        kept += usize::from(stays);
    }
    if rest.len() > size {
        system.write(&marker, kept.to_string().as_bytes(), Durability::Lazy)?;
    }
    Ok(())
}

fn changed_since(system: &dyn System, path: &Path, kind: FileKind, time: SystemTime) -> bool {
    let within =
        || system.list(path).iter().any(|(path, kind)| changed_since(system, path, *kind, time));
    system.stat(path).is_some_and(|it| it.modified > time) || kind == FileKind::Folder && within()
}

fn remove(system: &dyn System, path: &Path, kind: FileKind) -> io::Result<()> {
    if kind == FileKind::Folder {
        system.list(path).iter().try_for_each(|(path, kind)| remove(system, path, *kind))?;
    }
    system.remove(path)
}

#[cfg(test)]
mod tests {
    use ctxview_testing::Memory;

    use super::*;

    #[test]
    fn idle_sessions_go_after_a_week_and_the_users_data_never() {
        let mut system = Memory::default();
        let state = StateDir::of(&system);
        let folders = [state.session("idle"), state.cache(), state.session("busy"), state.data()];
        let files = folders.map(|folder| folder.join("a"));
        files.iter().for_each(|file| system.put(file, ""));
        system.clock = DAY * 5;
        system.put(&files[2], "");
        for (day, left) in [(6, [true; 4]), (8, [false, false, true, true])] {
            system.clock = DAY * day;
            sweep(&system);
            assert_eq!(files.each_ref().map(|file| system.is_file(file)), left);
        }
    }

    #[test]
    fn a_long_sweep_rests_and_then_goes_on_past_what_it_kept() {
        let mut system = Memory::default();
        let state = StateDir::of(&system);
        for number in 0..10 {
            system.clock = DAY * 8 * (number % 2);
            system.put(state.session(&number.to_string()).join("a"), "");
        }
        (0..10).for_each(|_| sweep_part(&system, 1).unwrap());
        assert_eq!(system.list(&state.sessions()).len(), 9);
        for _ in 1..10 {
            system.clock += REST;
            sweep_part(&system, 1).unwrap();
        }
        assert_eq!(system.list(&state.sessions()).len(), 5);
    }
}
