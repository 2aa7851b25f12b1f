//! The commands that failed, less those that later ones have mended or left behind.

use std::sync::LazyLock;

use ctxview_digest::error_lines;
use ctxview_digest::text::plain;
use ctxview_transcript::conversation::Outcome;
use regex::bytes::{Regex, RegexBuilder};

use super::checks::{Kind, Purpose, may_hide_its_status};
use super::gist::commit_in;

/// After this many requests, or this many commands that did something, Claude has found another way
/// than a failed command that is no check.
const LAPSE_REQUESTS: usize = 10;
const LAPSE_COMMANDS: usize = 3;
const MOST_STANDING: usize = 8;
const MOST_LINES: usize = 12;

/// Piped into `tail` or `grep`, a check exits 0 whatever happened, so its own verdict counts. Tests
/// that pass print errors on their way, so no line of error does but a compiler's or a linter's.
/// A task runner may put `[task] ` before each line.
static TEST_FAILED: LazyLock<Regex> = LazyLock::new(|| {
    line(concat!(
        r"^(?:\[\S+\] )? *(?:--- FAIL: |FAIL\b|FAILED\b|FAILURES!|\(fail\) |not ok )|\.\.\. FAILED",
        r"|(?:^|[,;=:(]|Tests) *[1-9]\d* (?:fail|failed|failing|failures?)\b",
    ))
});
static CHECK_FAILED: LazyLock<Regex> = LazyLock::new(|| {
    line(concat!(
        r"^(?:\[\S+\] )?(?:error(?:\[\w+\]: |: could not compile|: script )|\S+\.go:\d+:\d+: |panic: ",
        r"|(?:Found )?[1-9]\d* (?:errors?|issues?)\b|npm (?:ERR!|error) |make.*\*\*\* |ERROR task failed)",
        r"|\d(?:\)?:| -) error\b|\([1-9]\d* errors?,|BUILD FAIL",
    ))
});

fn line(pattern: &str) -> Regex {
    let built = RegexBuilder::new(pattern).unicode(false).multi_line(true).build();
    built.expect("the tests compile every pattern")
}

#[derive(Debug)]
pub struct Failure {
    pub turn: usize,
    pub command: String,
    /// The lines that say why, the most telling first.
    pub output: String,
    /// Whether a file has been edited since, and so may have mended it.
    pub is_in_doubt: bool,
    /// `None` for a command that is no check.
    kind: Option<Kind>,
    actions: Vec<String>,
    request: usize,
    /// How many commands have done something since.
    passed_by: usize,
}

#[derive(Debug, Default)]
pub struct Failures {
    standing: Vec<Failure>,
    requests: usize,
}

/// The lines of a command's output that say that it failed, and why. None if it did not.
pub fn telling<'a>(command: &str, output: &'a str, is_error: bool) -> Vec<&'a str> {
    let may_hide_a_failure =
        || may_hide_its_status(command) && !Purpose::of(command).checks.is_empty();
    if !is_error && !may_hide_a_failure() {
        return Vec::new();
    }
    let (text, mut lines) = (plain(output), Vec::new());
    for verdict in [&TEST_FAILED, &CHECK_FAILED] {
        if verdict.is_match(text.as_bytes()) {
            let matches = |line: &&str| verdict.is_match(plain(line).as_bytes());
            lines.extend(output.lines().filter(matches).take(MOST_LINES / 2));
        }
    }
    if is_error && lines.is_empty() {
        lines.extend(error_lines(output, 1).take(MOST_LINES).map(|line| line.text));
    }
    if is_error && lines.is_empty() {
        let says_more = |line: &&str| !line.trim().is_empty() && !line.starts_with("Exit code ");
        lines.extend(output.lines().rfind(says_more));
    }
    lines.dedup();
    lines
}

impl Failures {
    pub fn count_request(&mut self) {
        self.requests += 1;
    }

    pub fn count_edit(&mut self) {
        self.standing.iter_mut().for_each(|failure| failure.is_in_doubt = true);
    }

    /// Takes in a command that ran, with what [`telling`] kept of its output.
    pub fn add(&mut self, turn: usize, command: &str, outcome: &Outcome) {
        let lines = outcome.text.text.lines().filter(|line| commit_in(line).is_none());
        let output = plain(&Vec::from_iter(lines).join("\n")).into_owned();
        if outcome.text.text.lines().any(|line| commit_in(line).is_some()) {
            // What was edited after a check failed has been thought fit to commit.
            self.standing.retain(|failure| failure.kind.is_some() && !failure.is_in_doubt);
        }
        if self.standing.is_empty() && output.is_empty() && !outcome.is_error {
            return;
        }
        let purpose = Purpose::of(command);
        let has_failed = match output.is_empty() {
            true => outcome.is_error && !purpose.ends_in_search,
            false => outcome.is_error || !purpose.checks.is_empty(),
        };
        // Whether it passed or failed, this run is now the last word.
        self.standing.retain(|failure| !failure.is_retried_by(&purpose, command));
        if !has_failed && purpose.checks.len() + purpose.actions.len() > 0 {
            self.standing.iter_mut().for_each(|failure| failure.passed_by += 1);
        }
        if has_failed {
            if self.standing.len() == MOST_STANDING {
                self.standing.remove(0);
            }
            self.standing.push(Failure {
                turn,
                command: command.to_owned(),
                kind: kind_that_failed(&purpose, &output),
                output,
                is_in_doubt: false,
                actions: purpose.actions,
                request: self.requests,
                passed_by: 0,
            });
        }
    }

    pub fn standing(mut self) -> Vec<Failure> {
        let is_recent = |it: &Failure| {
            self.requests - it.request <= LAPSE_REQUESTS && it.passed_by < LAPSE_COMMANDS
        };
        self.standing.retain(|failure| failure.kind.is_some() || is_recent(failure));
        self.standing
    }
}

impl Failure {
    fn is_retried_by(&self, later: &Purpose, command: &str) -> bool {
        let Some(kind) = self.kind else {
            let is_repeated = |action: &String| later.actions.contains(action);
            return self.actions.last().is_none_or(is_repeated);
        };
        let about = format!("{}\n{}", self.command, self.output);
        let mut same = later.checks.iter().filter(|it| it.kind == kind || kind == Kind::Build);
        command == self.command || same.any(|check| check.reaches(&about))
    }
}

/// Of the checks in one line, the one that the output is about.
fn kind_that_failed(purpose: &Purpose, output: &str) -> Option<Kind> {
    let kinds = || purpose.checks.iter().map(|check| check.kind);
    let tests = kinds().find(|kind| *kind == Kind::Test && TEST_FAILED.is_match(output.as_bytes()));
    tests.or_else(|| kinds().filter(|kind| *kind != Kind::Test).max()).or_else(|| kinds().next())
}
