//! Whether the failures that a note lists still stand, and whether it lists a test run that does.

use std::fmt;

use anyhow::Result;

use crate::transcript::{Run, Transcript, squeezed};
use crate::{Bench, Share};

/// A note is made at this many points of each session, evenly spread, the last at its end.
const POINTS: usize = 4;

#[derive(Default)]
pub struct Tally {
    notes: usize,
    mended: Share,
    old: Share,
    failing_tests: Share,
}

impl Tally {
    pub fn add(&mut self, session: &Transcript, bench: &Bench) -> Result<()> {
        let (requests, runs) = (Vec::from_iter(session.requests()), session.runs());
        for point in 1..=POINTS {
            let end = requests
                .get(requests.len() * point / POINTS)
                .copied()
                .unwrap_or(session.records.len());
            session.write_until(end, &bench.transcript())?;
            self.notes += 1;
            let (listed, before) =
                (listed(&bench.note()?), &runs[..runs.partition_point(|run| run.at < end)]);
            let is = |run: &Run, start: &String| squeezed(&run.command).starts_with(start);
            for start in &listed {
                let last = |test: &dyn Fn(&Run) -> bool| {
                    before.iter().rposition(|run| is(run, start) && test(run))
                };
                let Some(at) = last(&has_failed).or_else(|| last(&|_| true)) else { continue };
                self.mended.add(was_mended(session, &runs[at], &runs[at + 1..], end));
                self.old
                    .add(requests.iter().filter(|it| (runs[at].at..end).contains(it)).count() > 10);
            }
            if let Some(run) =
                before.iter().rfind(|run| is_a_test(run)).filter(|run| prints_failures(run))
            {
                self.failing_tests.add(listed.iter().any(|start| is(run, start)));
            }
        }
        Ok(())
    }
}

/// The start of each command under the note's heading.
fn listed(note: &str) -> Vec<String> {
    let section = note.lines().skip_while(|line| *line != "## Commands that failed").skip(2);
    let command = |line: &str| {
        Some(squeezed(line.strip_prefix("- `")?.trim_start_matches('`').split(['`', '…']).next()?))
    };
    section.take_while(|line| !line.is_empty()).filter_map(command).collect()
}

/// The same program and subcommands had passed since, with any flags and operands. Or they passed
/// the next time after the note, with no edit in between.
fn was_mended(session: &Transcript, failure: &Run, later: &[Run], end: usize) -> bool {
    let is_edit = |(at, call): &(usize, &serde_json::Value)| {
        *at >= end && ["Edit", "MultiEdit", "Write"].iter().any(|it| call["name"] == *it)
    };
    let next_edit = session.blocks("tool_use").find(is_edit).map_or(usize::MAX, |(at, _)| at);
    let last = jobs(&failure.command).pop();
    let same = || {
        later.iter().filter(|run| last.as_ref().is_some_and(|job| jobs(&run.command).contains(job)))
    };
    let passes_next = same().find(|run| run.at >= end).is_some_and(|run| {
        run.at < next_edit && run.command == failure.command && !has_failed(run)
    });
    passes_next || same().any(|run| run.at < end && !has_failed(run))
}

/// Of each command on the first line, the words before any flag or path: `go test`, `git push`.
fn jobs(line: &str) -> Vec<String> {
    let job = |command: &str| {
        let is_a_name =
            |word: &&str| word.starts_with(char::is_alphabetic) && !word.contains(['/', '.', '"']);
        Vec::from_iter(command.split_whitespace().take_while(is_a_name).take(3)).join(" ")
    };
    let commands = line.lines().next().unwrap_or_default().split("&&");
    commands.map(job).filter(|job| !job.is_empty() && job != "cd").collect()
}

fn is_a_test(run: &Run) -> bool {
    jobs(&run.command).iter().any(|job| job.split(' ').skip(1).any(|word| word.starts_with("test")))
}

fn has_failed(run: &Run) -> bool {
    run.is_error || prints_failures(run) || run.output.contains(" issues:")
}

fn prints_failures(run: &Run) -> bool {
    let says_so = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
        ["FAIL" | "FAILED" | "(fail)", ..] | ["---", "FAIL:", ..] => true,
        [count, "fail" | "failed" | "failing"] => count.parse().is_ok_and(|count: u32| count > 0),
        _ => false,
    };
    run.output.lines().any(says_so)
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "| In {} notes | |\n|---|---|", self.notes)?;
        writeln!(f, "| Listed failures that were already mended | {} |", self.mended)?;
        writeln!(f, "| Listed failures over ten requests old | {} |", self.old)?;
        writeln!(
            f,
            "| The last test run printed failures, and is listed | {} |",
            self.failing_tests
        )
    }
}
