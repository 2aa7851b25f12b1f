//! Clearing away what old sessions left.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use super::{Durability, StateDir, write_file};
use crate::platform::files;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const KEPT_FOR: Duration = DAY.saturating_mul(7);

/// The client waits for the process to end, so a long sweep is done in parts, with a rest between.
const PART: Duration = Duration::from_millis(50);
const REST: Duration = Duration::from_secs(10);

/// Removes the sessions and cache entries that have not changed for a week. Starts once a day.
pub fn sweep(state: &StateDir, now: SystemTime) {
    let _ = sweep_for(PART, state, now);
}

/// The marker's time tells when the next part is due, and its text how many entries that may skip.
fn sweep_for(part: Duration, state: &StateDir, now: SystemTime) -> std::io::Result<()> {
    let marker = state.root().join(ctxview_meter::places::SWEPT);
    if changed_since(&marker, now - DAY) {
        return Ok(());
    }
    let mut kept: usize = files::read_json(&marker).unwrap_or(0);
    write_file(&marker, b"", Durability::Lazy)?;
    let began = Instant::now();
    for path in files::children(&state.sessions()).chain(files::children(&state.cache())).skip(kept)
    {
        // What cannot be removed now is tried again tomorrow.
        let remove = || fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path));
        kept += usize::from(changed_since(&path, now - KEPT_FOR) || remove().is_err());
        if began.elapsed() >= part {
            write_file(&marker, kept.to_string().as_bytes(), Durability::Lazy)?;
            return File::options().write(true).open(&marker)?.set_modified(now - DAY + REST);
        }
    }
    Ok(())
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

        sweep_for(DAY, &state, env.now + DAY * 6).unwrap();
        assert_eq!(files.each_ref().map(|file| file.exists()), [true; 4]);
        sweep_for(DAY, &state, env.now + DAY * 8).unwrap();
        assert_eq!(files.each_ref().map(|file| file.exists()), [false, false, true, true]);
    }

    #[test]
    fn a_sweep_that_runs_out_of_time_rests_and_goes_on_past_what_it_kept() {
        let folder = tempfile::tempdir().unwrap();
        let env = Env::of(&[("CTXVIEW_STATE_DIR", folder.path().to_str().unwrap())]);
        let (state, later) = (StateDir::of(&env), env.now + DAY * 8);
        for number in 0..10 {
            let file = state.session(&number.to_string()).join("a");
            write_file(&file, b"", Durability::Lazy).unwrap();
            if number % 2 == 0 {
                File::options().write(true).open(file).unwrap().set_modified(later).unwrap();
            }
        }
        let left = || files::children(&state.sessions()).count();
        (0..10).for_each(|_| sweep_for(Duration::ZERO, &state, later).unwrap());
        assert!(left() >= 9);
        (1..10).for_each(|part| sweep_for(Duration::ZERO, &state, later + REST * part).unwrap());
        assert_eq!(left(), 5);
    }
}
