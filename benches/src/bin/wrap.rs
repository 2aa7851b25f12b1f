//! What `statusline --wrap` adds to the row and to the wrapped line: `scripts/bench wrap`.

use std::fs::{self, File};

use anyhow::Result;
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
    let times = race(contenders.len(), ROUNDS, |contender, round| {
        let usage = json!({"input_tokens": 20_000 + 100 * round});
        let window = json!({"context_window_size": 200_000, "current_usage": usage});
        fs::write(&payload, json!({"session_id": "one", "context_window": window}).to_string())?;
        time(shell(&contenders[contender].1, home.path()).stdin(File::open(&payload)?))
    })?;
    println!("| Status line | ms |\n|---|--:|");
    for ((name, _), time) in contenders.iter().zip(times) {
        println!("| {name} | {:.2} |", time.as_secs_f64() * 1e3);
    }
    Ok(())
}
