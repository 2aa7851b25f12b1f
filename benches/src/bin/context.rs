//! `ctxview context` on large transcripts, and its page in Chromium with 5,000 turns.
//!
//! `scripts/bench context FILE` writes the session of the documentation's picture to FILE instead.

#[cfg(unix)]
#[path = "../../../tests/browser/chromium.rs"]
mod chromium;
#[path = "../../../tests/browser/session.rs"]
mod session;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Result;
use ctxview_bench::{binary, peak_memory, race, shell, time};
use session::Session;

const VIEWS: [&str; 4] = ["summary", "details", "web --no-open --out page.html", "--format json"];

fn main() -> Result<()> {
    if let Some(file) = std::env::args_os().nth(1) {
        return Ok(fs::write(file, Session::working_day(310, 4_000).jsonl)?);
    }
    let (home, binary) = (tempfile::tempdir()?, binary()?);
    let context = |arguments: &str| -> Command {
        let line = format!(r#"exec "$BINARY" context {arguments} --transcript session.jsonl"#);
        let mut command = shell(&line, home.path());
        command.env("BINARY", &binary);
        command
    };
    println!("| Transcript | View | Time | Peak memory |\n|---|---|---|---|");
    for (turns, bytes) in [(25_000, 900), (5_000, 6_500)] {
        let session = Session::working_day(turns, bytes);
        fs::write(home.path().join("session.jsonl"), &session.jsonl)?;
        let name = format!("{} MB, {} turns", session.jsonl.len() / 1_000_000, session.turns);
        let times = race(VIEWS.len(), 5, |view, _| time(&mut context(VIEWS[view])))?;
        for (view, elapsed) in VIEWS.into_iter().zip(times) {
            let memory = peak_memory(&context(view), Stdio::null())?;
            let view = view.split(" --no").next().unwrap_or(view);
            println!("| {name} | `{view}` | {} ms | {memory:.0} MB |", elapsed.as_millis());
        }
    }
    #[cfg(unix)]
    time_page(&home.path().join("page.html"))?;
    Ok(())
}

/// Each figure runs to the end of the frame that shows the result.
#[cfg(unix)]
fn time_page(page: &Path) -> Result<()> {
    const PAINTED: &str =
        "await new Promise(done => requestAnimationFrame(() => setTimeout(done)))";
    let set = |id: &str, value: &str, event: &str| {
        format!("$('#{id}').value = '{value}', $('#{id}').dispatchEvent(new Event('{event}'))")
    };
    let actions = [
        ("Search the system prompt", set("search", "e", "input")),
        ("Sort the turns by size", set("order", "largest", "change")),
        ("Next page of turns", "$('#next').click()".to_owned()),
        ("Filter the turns", set("filter", "refund", "input")),
    ];
    let mut browser = chromium::Chromium::start();
    let times = race(1 + actions.len(), 5, |contender, _| {
        browser.open(page);
        let mut milliseconds = browser.value(&format!("{PAINTED}, performance.now()"));
        if let Some((_, action)) = contender.checked_sub(1).map(|index| &actions[index]) {
            let timed =
                format!("window.t = performance.now(), {action}, {PAINTED}, performance.now() - t");
            milliseconds = browser.value(&timed);
        }
        Ok(std::time::Duration::try_from_secs_f64(milliseconds.as_f64().unwrap_or(-1.0) / 1e3)?)
    })?;
    println!(
        "\n| The last page ({:.1} MB) | Time |\n|---|---|",
        fs::metadata(page)?.len() as f64 / 1e6
    );
    for (name, elapsed) in ["Load"].into_iter().chain(actions.map(|(name, _)| name)).zip(times) {
        println!("| {name} | {} ms |", elapsed.as_millis());
    }
    Ok(())
}
