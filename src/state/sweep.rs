//! Clearing away what old sessions left.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::{Durability, StateDir, write_file};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const KEPT_FOR: Duration = DAY.saturating_mul(7);

/// Removes the sessions and cache entries that have not changed for a week. Looks once a day at most.
pub fn sweep(state: &StateDir, now: SystemTime) {
    let marker = state.root().join(ctxview_meter::places::SWEPT);
    if changed_since(&marker, now - DAY) || write_file(&marker, b"", Durability::Lazy).is_err() {
        return;
    }
    let entries =
        [state.sessions(), state.cache()].into_iter().flat_map(fs::read_dir).flatten().flatten();
    for path in
        entries.map(|entry| entry.path()).filter(|path| !changed_since(path, now - KEPT_FOR))
    {
        // What cannot be removed now is tried again tomorrow.
        let _ = fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path));
    }
}

/// Whether a file, or anything in a folder, is newer than `time`.
fn changed_since(path: &Path, time: SystemTime) -> bool {
    let entries = walkdir::WalkDir::new(path).follow_root_links(false).into_iter().flatten();
    entries.filter_map(|entry| entry.metadata().ok()?.modified().ok()).any(|changed| changed > time)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::Env;

    #[test]
    fn idle_sessions_go_after_a_week_and_the_users_data_never() {
        let folder = tempfile::tempdir().unwrap();
        let env = Env::of(&[("CTXVIEW_STATE_DIR", folder.path().to_str().unwrap())]);
        let state = StateDir::of(&env);
        let files = [
            state.session("idle").join("a"),
            state.cache().join("a"),
            state.session("busy").join("a"),
            state.data().join("a"),
        ];
        files.iter().for_each(|file| write_file(file, b"", Durability::Lazy).unwrap());
        fs::File::options()
            .write(true)
            .open(&files[2])
            .unwrap()
            .set_modified(env.now + DAY * 5)
            .unwrap();

        sweep(&state, env.now + DAY * 6);
        assert_eq!(files.each_ref().map(|file| file.exists()), [true; 4]);
        sweep(&state, env.now + DAY * 8);
        assert_eq!(files.each_ref().map(|file| file.exists()), [false, false, true, true]);
    }
}
