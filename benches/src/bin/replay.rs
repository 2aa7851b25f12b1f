//! Replays every shell result of real sessions through `hook shorten`. No command of theirs is run.
//!
//!     scripts/bench replay FOLDER [SAMPLE_FILE]
//!
//! The sample has 30 shortened results drawn at random, and then one for each command that the draw
//! lacks. With each come what was kept, what was dropped, and what Claude went on to say and do, for
//! a reader to judge whether it used anything that was dropped.

use std::collections::HashSet;
use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use ctxview_bench::{binary, files, shell};
use ctxview_digest::text::clip;
use ctxview_meter::{fingerprint, models};
use serde_json::{Value, json};

const SAMPLE: usize = 30;
const STEPS_AFTER: usize = 4;
/// A blunt test of a command that reads, searches or diffs, which shares nothing with the hook's.
const READERS: &str = "diff show log status blame cat head tail sed awk grep rg jq gh find ls curl";

#[derive(Default)]
struct Totals {
    sessions: usize,
    /// The most tokens that each window held, by the API's counts.
    held: u64,
    results: usize,
    bytes: usize,
    seen: HashSet<String>,
    shortened: Vec<Shortened>,
}

struct Shortened {
    id: String,
    command: String,
    was: String,
    is: String,
    tokens_saved: i64,
    after: Vec<String>,
}

fn main() -> Result<()> {
    let mut args = std::env::args().skip(1);
    let folder = args.next().context("usage: scripts/bench replay FOLDER [SAMPLE_FILE]")?;
    let home = tempfile::tempdir()?;
    fs::copy(binary()?, home.path().join("ctxview"))?;
    let mut totals = Totals::default();
    for path in files(Path::new(&folder), &["jsonl"])? {
        replay(&String::from_utf8_lossy(&fs::read(path)?), home.path(), &mut totals)?;
    }
    let Totals { sessions, held, results, bytes, mut shortened, .. } = totals;
    ensure!(results > 0, "the folder has no transcript with a shell result");
    ensure!(!shortened.is_empty(), "the hook shortened none of {results} results");
    let [was, is] = [|it: &Shortened| it.was.len(), |it: &Shortened| it.is.len()]
        .map(|size| shortened.iter().map(size).sum::<usize>() as f64);
    let saved: i64 = shortened.iter().map(|it| it.tokens_saved).sum();
    let grown = shortened.iter().filter(|it| it.is.len() > it.was.len()).count();
    let asked_for = shortened.iter().filter(|it| is_to_be_read(it)).count();
    println!("{sessions} sessions, {results} shell results, {bytes} bytes");
    println!("shortened: {}, to {:.1}% of their bytes", shortened.len(), 100.0 * is / was);
    println!("saved: {:.1}% of the shell results' bytes", 100.0 * (was - is) / bytes as f64);
    println!(
        "saved: ~{saved} of {held} tokens in the windows, {:.2}%",
        100.0 * saved as f64 / held as f64
    );
    println!("diffs, files, searches or issues shortened: {asked_for}; results that grew: {grown}");
    if let Some(file) = args.next() {
        shortened.sort_by_key(|it| fingerprint(&it.id));
        let mut commands = HashSet::new();
        let sample = shortened.iter().enumerate();
        let sample = sample.filter(|(at, it)| commands.insert(&it.command) || *at < SAMPLE);
        fs::write(file, sample.map(|(_, it)| for_a_reader(it)).collect::<String>())?;
    }
    ensure!(asked_for + grown == 0, "a result was shortened that must stay whole");
    Ok(())
}

fn replay(transcript: &str, home: &Path, totals: &mut Totals) -> Result<()> {
    let (mut commands, mut model, mut peak) = (Vec::<Value>::new(), String::new(), 0);
    let first = totals.shortened.len();
    for record in transcript.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        // A resumed session repeats the records of the one before.
        let is_new = record["uuid"].as_str().is_some_and(|id| totals.seen.insert(id.to_owned()));
        if !is_new || record["isSidechain"] == true {
            continue;
        }
        if record["subtype"] == "compact_boundary" {
            totals.held += std::mem::take(&mut peak);
        }
        let message = &record["message"];
        let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        peak = peak.max(inputs.iter().filter_map(|count| message["usage"][count].as_u64()).sum());
        model = message["model"].as_str().map_or(model, str::to_owned);
        for block in message["content"].as_array().into_iter().flatten() {
            if record["type"] == "assistant" {
                let said = block["text"].as_str().or(block["thinking"].as_str());
                let step = said
                    .map_or_else(|| format!("{} {}", block["name"], block["input"]), Into::into);
                let waiting =
                    totals.shortened[first..].iter_mut().filter(|it| it.after.len() < STEPS_AFTER);
                waiting.for_each(|it| it.after.push(clip(&step, 1_500).into()));
                commands.extend(
                    ["Bash", "PowerShell"]
                        .iter()
                        .any(|it| block["name"] == *it)
                        .then(|| block.clone()),
                );
            }
            let Some(call) = commands.iter().rfind(|call| call["id"] == block["tool_use_id"])
            else {
                continue;
            };
            let content = &block["content"];
            let was =
                content.as_str().or(content[0]["text"].as_str()).unwrap_or_default().to_owned();
            (totals.results, totals.bytes) = (totals.results + 1, totals.bytes + was.len());
            // The client shows no hook a failed result.
            if block["is_error"] != true
                && let Some(is) = shorten(call, &record["toolUseResult"], &was, home)?
            {
                let tokens = |text: &str| models::tokenizer(&model).estimate(text).0 as i64;
                let [id, command] = [&call["id"], &call["input"]["command"]]
                    .map(|it| it.as_str().unwrap_or_default().to_owned());
                let tokens_saved = tokens(&was) - tokens(&is);
                totals.shortened.push(Shortened {
                    id,
                    command,
                    was,
                    is,
                    tokens_saved,
                    after: Vec::new(),
                });
            }
        }
    }
    (totals.sessions, totals.held) = (totals.sessions + 1, totals.held + peak);
    Ok(())
}

/// What the hook gives Claude in place of a result.
fn shorten(call: &Value, response: &Value, seen: &str, home: &Path) -> Result<Option<String>> {
    let mut response =
        if response.is_object() { response.clone() } else { json!({"stdout": seen}) };
    // The file that the client moved the output to is on another machine. Its start stands in.
    if response["persistedOutputPath"].is_string() {
        fs::write(home.join("moved"), response["stdout"].as_str().unwrap_or_default())?;
        response["persistedOutputPath"] = json!(home.join("moved"));
    }
    let payload = json!({
        "hook_event_name": "PostToolUse", "session_id": "replay",
        "tool_name": call["name"], "tool_input": call["input"], "tool_response": response,
    });
    let mut hook = shell("PATH=$HOME:$PATH; exec ctxview hook shorten --savers=shorten", home);
    let mut hook = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    hook.stdin.take().context("no pipe")?.write_all(payload.to_string().as_bytes())?;
    let reply: Value = serde_json::from_slice(&hook.wait_with_output()?.stdout).unwrap_or_default();
    Ok(reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"].as_str().map(str::to_owned))
}

fn is_to_be_read(result: &Shortened) -> bool {
    let mut words = result.command.split(|c: char| c.is_whitespace() || ";&|()`".contains(c));
    words.any(|word| READERS.split(' ').any(|reader| reader == word))
        || result.was.contains("diff --git")
}

fn for_a_reader(Shortened { id, command, was, is, after, .. }: &Shortened) -> String {
    let mut text = format!("===== {id}: {command}\n----- kept\n{is}----- dropped\n");
    for line in was.lines().filter(|line| !is.contains(line.trim_end())) {
        _ = writeln!(text, "{line}");
    }
    text + &format!("----- then\n{}\n\n", after.join("\n--\n"))
}
