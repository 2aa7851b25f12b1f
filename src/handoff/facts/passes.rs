//! The last build, lint and test run, where they passed.

use super::checks::{Kind, Purpose, may_hide_its_status};

/// A check that is more commands back than this says little of the work as it stands.
const MOST_BACK: usize = 200;

/// A command that ran to its end.
#[derive(Debug)]
pub struct Run<'a> {
    pub turn: usize,
    pub command: &'a str,
    /// Whether neither its status nor its output told of a failure.
    pub is_clean: bool,
    /// How many edits came before it.
    pub edits: usize,
}

#[derive(Debug)]
pub struct Pass {
    pub turn: usize,
    pub command: String,
    /// Whether a file has been edited since.
    pub is_in_doubt: bool,
    /// Whether only its output speaks for it.
    pub is_status_hidden: bool,
}

/// `edits` is how many there have been in all.
pub fn last(runs: &[Run], edits: usize) -> Vec<Pass> {
    let (mut unseen, mut passes) = (vec![Kind::Build, Kind::Lint, Kind::Test], Vec::new());
    for run in runs.iter().rev().take(MOST_BACK) {
        let (Purpose { checks, is_filtered, .. }, before) =
            (Purpose::of(run.command), unseen.len());
        unseen.retain(|kind| checks.iter().all(|check| check.kind != *kind));
        if unseen.len() < before && run.is_clean && !is_filtered {
            passes.push(Pass {
                turn: run.turn,
                command: run.command.to_owned(),
                is_in_doubt: run.edits < edits,
                is_status_hidden: may_hide_its_status(run.command),
            });
        }
    }
    passes.reverse();
    passes
}
