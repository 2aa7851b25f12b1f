//! How true the replay of `ctxview calibrate` is: real sessions that compacted automatically,
//! replayed at the window that they really had.
//!
//! `scripts/bench windows FOLDER`, where FOLDER holds transcripts at any depth.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ctxview_bench::{binary, shell};
use serde_json::Value;

/// Where versions of the client have compacted by default. A window is 33k more.
const THRESHOLDS: [u64; 4] = [155_000, 167_000, 367_000, 967_000];
const MARGIN: u64 = 33_000;

#[derive(Debug, Default)]
struct Sums {
    sessions: f64,
    /// Real, and replayed.
    cost: [f64; 2],
    compactions: [f64; 2],
}

fn main() -> Result<()> {
    let folder = std::env::args_os().nth(1).context("usage: scripts/bench windows FOLDER")?;
    let sessions = find(&std::path::absolute(folder)?)?;
    ensure!(!sessions.is_empty(), "no session in that folder compacted at a default threshold");

    println!("| Sessions | Count | Cost | Replayed | Compactions | Replayed |");
    println!("|---|--:|--:|--:|--:|--:|");
    // A session's first compaction follows from its real sizes. The later ones test the model.
    for (name, least) in [("That compacted", 1), ("Twice or more", 2)] {
        let mut by_threshold = BTreeMap::<u64, Vec<&Path>>::new();
        for (path, threshold, _) in sessions.iter().filter(|(.., times)| *times >= least) {
            by_threshold.entry(*threshold).or_default().push(path);
        }
        let mut sums = Sums::default();
        for (threshold, files) in by_threshold {
            sums.replay(&files, threshold + MARGIN)?;
        }
        let Sums { sessions, cost, compactions } = sums;
        let error =
            |[real, replayed]: [f64; 2]| format!("{:+.1}%", 100.0 * replayed / real - 100.0);
        println!(
            "| {name} | {sessions} | ${:.2} | ${:.2} ({}) | {} | {} ({}) |",
            cost[0],
            cost[1],
            error(cost),
            compactions[0],
            compactions[1],
            error(compactions)
        );
    }

    // In a sum, errors can cancel.
    let (mut errors, mut matches) = (Vec::new(), 0);
    for (path, threshold, _) in &sessions {
        let mut alone = Sums::default();
        alone.replay(&[path], threshold + MARGIN)?;
        errors.push((100.0 * alone.cost[1] / alone.cost[0] - 100.0).abs());
        matches += usize::from(alone.compactions[0] == alone.compactions[1]);
    }
    errors.sort_by(f64::total_cmp);
    println!(
        "\nEach alone: the cost is {:.1}% off at the median and {:.1}% at worst, and {matches} of {} \
         have the right number of compactions.",
        errors[errors.len() / 2],
        errors[errors.len() - 1],
        errors.len()
    );
    Ok(())
}

/// Each transcript that compacted automatically, with its threshold and how often.
fn find(folder: &Path) -> Result<Vec<(PathBuf, u64, usize)>> {
    let mut found = Vec::new();
    for path in ctxview_bench::files(folder, &["jsonl"])? {
        let size = |line: &str| {
            let metadata = &serde_json::from_str::<Value>(line).ok()?["compactMetadata"];
            metadata["preTokens"].as_u64().filter(|_| metadata["trigger"] == "auto")
        };
        let text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
        let marked = text.lines().filter(|line| line.contains("\"compact_boundary\""));
        let sizes: Vec<_> = marked.filter_map(size).collect();
        let threshold = THRESHOLDS.iter().rfind(|at| Some(*at) <= sizes.iter().min());
        found.extend(threshold.map(|threshold| (path, *threshold, sizes.len())));
    }
    Ok(found)
}

impl Sums {
    fn replay(&mut self, files: &[&Path], window: u64) -> Result<()> {
        let home = tempfile::tempdir()?;
        let line = format!(r#"exec "$0" calibrate --format json --window {window} "$@""#);
        let mut command = shell(&line, home.path());
        // Without the variable, only the dearest model's requests would get the window.
        command.env("CLAUDE_CODE_AUTO_COMPACT_WINDOW", window.to_string());
        let done = command.arg(binary()?).args(files).output()?;
        ensure!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
        let report: Value = serde_json::from_slice(&done.stdout)?;
        let number = |at: &str| {
            report.pointer(at).and_then(Value::as_f64).with_context(|| format!("no {at}"))
        };
        self.sessions += number("/sessions")?;
        self.cost[0] += number("/totals/cost_usd")?;
        self.cost[1] += number("/windows/0/cost_usd")?;
        self.compactions[0] += number("/compactions")?;
        self.compactions[1] += number("/windows/0/compactions")?;
        Ok(())
    }
}
