//! The last run of each recent command that failed, or that builds, lints or tests.
//!
//! A run is quoted and never judged, because no rule can tell which later run settles it.

use std::borrow::Cow;

use ctxview_digest::{commands, shell};
use rustc_hash::FxHashSet;

use super::work::Step;

/// How many commands back a build, lint or test is still recent, and how many any other failure is.
const RECENT_CHECKS: usize = 50;
const RECENT_FAILURES: usize = 10;

#[derive(Debug)]
pub struct Run<'a> {
    pub turn: Option<usize>,
    pub command: Cow<'a, str>,
    /// How it ended, in words.
    pub ending: String,
    pub output: &'a str,
    pub is_before_an_edit: bool,
}

/// The latest first.
pub fn last_runs<'a>(steps: &[Step<'a>]) -> Vec<Run<'a>> {
    let last_edit = steps.iter().rposition(Step::has_edited);
    let has_run = |(_, step): &(usize, &Step)| step.call.is_shell() && !step.was_stopped();
    let (mut seen, mut runs) = (FxHashSet::default(), Vec::new());
    for (back, (at, step)) in
        steps.iter().enumerate().rev().filter(has_run).take(RECENT_CHECKS).enumerate()
    {
        let (command, Some(outcome)) = (step.call.subject(), step.outcome) else { continue };
        // A run in the background has no result yet, so it does not replace the one before it.
        let key =
            |is_in_background| (command.trim().to_owned(), step.call.folder, is_in_background);
        if seen.contains(&key(false)) || !seen.insert(key(step.is_in_background())) {
            continue;
        }
        let calls = shell::calls(&command);
        let check = calls.iter().position(commands::is_check);
        if check.is_none() && !(outcome.is_error && back < RECENT_FAILURES) {
            continue;
        }
        let (status, output) = status_and_output(&outcome.text.text, outcome.is_error);
        let is_status_hidden =
            check.is_some_and(|at| calls[at..calls.len() - 1].iter().any(|it| !it.is_required));
        let ending = match status {
            _ if step.is_in_background() => "went on in the background".to_owned(),
            Some("0") if is_status_hidden => {
                "exit status 0, which is only that of the line's last command".to_owned()
            }
            Some(status) => format!("exit status {status}"),
            None => "ended in an error".to_owned(),
        };
        runs.push(Run {
            turn: step.turn,
            command,
            ending,
            output,
            is_before_an_edit: Some(at) < last_edit,
        });
    }
    runs
}

fn status_and_output(result: &str, is_error: bool) -> (Option<&str>, &str) {
    let result = result.split("\n<system-reminder>").next().unwrap_or(result);
    let (first, rest) = result.split_once('\n').unwrap_or((result, ""));
    let (status, output) = match first.strip_prefix("Exit code ") {
        Some(status) if is_error && status.trim().parse::<i64>().is_ok() => {
            (Some(status.trim()), rest)
        }
        _ => ((!is_error).then_some("0"), result),
    };
    // The transcript has only the start of such an output, after a line that names its file.
    let moved = output.strip_prefix("<persisted-output>\n").and_then(|it| it.lines().next());
    (status, moved.unwrap_or(output))
}

/// The commits that git reported as it made them, the latest first, as `hash subject`.
pub fn commits(steps: &[Step]) -> Vec<String> {
    let committing =
        steps.iter().rev().filter(|step| step.call.is_shell() && step.call.input.contains("git "));
    let outputs = committing.filter_map(|step| Some(&step.outcome?.text.text));
    outputs.flat_map(|output| output.lines().rev().filter_map(commit_in)).collect()
}

/// Reads git's line `[main (root-commit) 1a2b3c4] Subject`.
fn commit_in(line: &str) -> Option<String> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (_, hash) = place.rsplit_once(' ')?;
    let is_hash = hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash.then(|| format!("{hash} {}", subject.trim()))
}
