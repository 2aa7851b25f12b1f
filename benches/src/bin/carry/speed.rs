//! Time and memory on transcripts of two sizes and two shapes.

use std::fs;
use std::process::Stdio;

use anyhow::{Result, ensure};
use ctxview_bench::{peak_memory, race, time};

use crate::session::Session;
use crate::{Bench, CARD};

const ROUNDS: usize = 7;
const COMMANDS: [(&str, &str); 5] = [
    ("The card", CARD),
    ("`handoff`", "handoff --transcript session.jsonl"),
    ("`recall` of a word that is nowhere", "recall marmalade --transcript session.jsonl"),
    ("`recall` of words that are everywhere", "recall e t --transcript session.jsonl"),
    ("`recall --turn`", "recall --turn 2 --transcript session.jsonl"),
];

pub fn run(small: &Bench) -> Result<()> {
    println!(
        "| Transcript | Command | Time | Peak memory | Ten times the size takes |\n|---|---|---|---|---|"
    );
    let large = Bench::new()?;
    for (turns, bytes) in [(4_500, 6_500), (23_000, 900)] {
        let name = fill(small, turns, bytes)?;
        fill(&large, 10 * turns, bytes)?;
        for (command, line) in COMMANDS {
            let memory = peak_memory(&small.command(line), Stdio::null())?;
            let times = race(2, ROUNDS, |size, _| {
                time([small, &large][size].command(line).stdin(Stdio::null()))
            })?;
            println!(
                "| {name} | {command} | {} ms | {memory:.0} MB | {:.1} times |",
                times[0].as_millis(),
                times[1].div_duration_f64(times[0])
            );
        }
    }
    Ok(())
}

/// Writes the transcript, and describes it.
fn fill(bench: &Bench, turns: usize, bytes: usize) -> Result<String> {
    let session = Session::working_day(turns, bytes);
    fs::write(bench.transcript(), &session.jsonl)?;
    // A hook exits 0 whatever happens.
    ensure!(bench.card()?.starts_with("ctxview: carried over"), "the hook gave no card");
    Ok(format!("{} MB, {} turns", session.jsonl.len() / 1_000_000, session.turns))
}
