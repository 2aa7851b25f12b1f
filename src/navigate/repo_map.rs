//! The map of a repository for the start of a session, which must not wait for it.

use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::answer::Map;
use super::page::{Answer, MAP_BUDGET, Pager};
use super::project::{Deadlines, Project};
use crate::env::Env;
use crate::platform::shell::own_command;
use crate::savers::guard::Guard;

/// More than can be read and ranked in a second or two.
const MOST_FILES: usize = 10_000;
/// Claude Code moves a hook's text of over 10,000 characters to a file, and other lines share it.
const MOST_CHARACTERS: usize = 7_000;

/// The map of the project that `folder` is in, of as many files as `time_limit` allows. What is
/// parsed is kept, so the next session's map covers more. `None` if there is nothing to show.
pub fn repo_map(env: &Env, folder: &Path, time_limit: Duration) -> Option<String> {
    let start = Instant::now();
    let after = |share: f32| start + time_limit.mul_f32(share);
    let deadlines = Deadlines {
        walking: after(0.25),
        parsing: after(0.55),
        reading: after(0.65),
        longest_parse: time_limit / 4,
        most_files: MOST_FILES,
    };
    let mut env = env.clone();
    env.cwd = folder.to_owned();
    // On a thread that can be left behind, since a slow disk heeds no deadline.
    let (sender, answer) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(draw(&env, deadlines))).ok()?;
    answer.recv_timeout(after(0.95).saturating_duration_since(Instant::now())).ok()?
}

fn draw(env: &Env, deadlines: Deadlines) -> Option<String> {
    let home = env.home.as_ref().and_then(|home| home.canonicalize().ok());
    if home.is_some_and(|home| home.starts_with(Guard::of(env).project())) {
        return None;
    }
    let project = Project::open(env, &[], Some(deadlines)).ok()?;
    let map = Map::of(&project);
    project.save(env);
    let command = format!("{} code outline", own_command(env));
    let pager = Pager { command, budget: Some(MAP_BUDGET), skip: 0, skipped: Default::default() };
    let text = pager.text(&map).ok().filter(|_| map.len() > 0)?;
    (text.chars().count() <= MOST_CHARACTERS).then(|| format!("ctxview: {}", text.trim_end()))
}
