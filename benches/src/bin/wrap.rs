//! What `statusline --wrap` adds to the row and to the wrapped line: `scripts/bench wrap`.

use std::fs::{self, File};
use std::process::Command;

use anyhow::{Result, ensure};
use ctxview_bench::{binary, race, shell, time};
use serde_json::json;

const ROUNDS: usize = 200;

fn main() -> Result<()> {
    let home = tempfile::tempdir()?;
    let row = format!("'{}' statusline", binary()?.display());
    let contenders = [
        ("`cat`", "cat".to_owned()),
        ("the row", row.clone()),
        ("the row, wrapping `cat`", format!("{row} --wrap cat")),
        ("the row, wrapping a line that is still running", format!("{row} --wrap 'sleep 5'")),
    ];
    let payload = home.path().join("payload.json");
    let command = |line: &str, round: usize| -> Result<Command> {
        let usage = json!({"input_tokens": 20_000 + 100 * round});
        let window = json!({"context_window_size": 200_000, "current_usage": usage});
        fs::write(&payload, json!({"session_id": "one", "context_window": window}).to_string())?;
        let mut command = shell(line, home.path());
        command.stdin(File::open(&payload)?);
        Ok(command)
    };
    let times =
        race(contenders.len(), ROUNDS, |at, round| time(&mut command(&contenders[at].1, round)?))?;
    // A command that had stopped working would look fast.
    let said = String::from_utf8(command(&contenders[2].1, 0)?.output()?.stdout)?;
    ensure!(said.contains("20k/200k") && said.contains("session_id"), "`--wrap` answered {said:?}");
    println!("| Status line | ms |\n|---|--:|");
    for ((name, _), time) in contenders.iter().zip(times) {
        println!("| {name} | {:.2} |", time.as_secs_f64() * 1e3);
    }
    Ok(())
}
