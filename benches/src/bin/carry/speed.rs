//! Time and memory on transcripts of two sizes and two shapes.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Result, ensure};
use ctxview_bench::{peak_memory, race, time};

use crate::session::Session;
use crate::{Bench, CARD};

const COMMANDS: [(&str, &str); 5] = [
    ("The card", CARD),
    ("`handoff`", "handoff --transcript session.jsonl"),
    ("`recall` of a word that is nowhere", "recall marmalade --transcript session.jsonl"),
    ("`recall` of words that are everywhere", "recall e t --transcript session.jsonl"),
    ("`recall --turn`", "recall --turn 2 --transcript session.jsonl"),
];

pub fn run(bench: &Bench) -> Result<()> {
    println!(
        "| Transcript | Command | Time | Peak memory | Ten times the size takes |\n|---|---|---|---|---|"
    );
    for (turns, bytes) in [(4_500, 6_500), (23_000, 900)] {
        let (name, small) = measure(bench, turns, bytes)?;
        let (_, large) = measure(bench, 10 * turns, bytes)?;
        for ((command, _), ((seconds, memory), (longer, _))) in
            COMMANDS.iter().zip(small.into_iter().zip(large))
        {
            println!(
                "| {name} | {command} | {:.0} ms | {memory:.0} MB | {:.1} times |",
                seconds * 1e3,
                longer / seconds
            );
        }
    }
    Ok(())
}

/// The transcript's description, and each command's seconds and MB.
fn measure(bench: &Bench, turns: usize, bytes: usize) -> Result<(String, Vec<(f64, f64)>)> {
    let session = Session::working_day(turns, bytes);
    let name = format!("{} MB, {} turns", session.jsonl.len() / 1_000_000, session.turns);
    fs::write(bench.transcript(), session.jsonl)?;
    // A hook exits 0 whatever happens.
    ensure!(bench.card()?.starts_with("ctxview: carried over"), "the hook gave no card");
    let mut peaks = [0f64; COMMANDS.len()];
    let times = race(COMMANDS.len(), 3, |at, round| {
        let mut command = bench.command(COMMANDS[at].1);
        if round > 0 {
            return time(command.stdin(Stdio::null()));
        }
        peaks[at] = peak_memory(&command, Stdio::null())?;
        Ok(Duration::ZERO)
    })?;
    Ok((name, times.iter().map(|time| time.as_secs_f64()).zip(peaks).collect()))
}
