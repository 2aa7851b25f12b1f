//! The questions that setup asks on a terminal.

use std::io::{BufRead, Write};

use anyhow::ensure;
use ctxview_meter::client::switch;
use ctxview_meter::options::Spec;
use serde_json::Value;

use super::config::Listing;
use crate::platform::files::decode;

const INTRODUCTION: &str = "\
The row is for you alone. These features also speak to Claude, for a few tokens each time.
Enter keeps the answer in capitals, and `ctxview config` or /config can change it later.";

/// Each option, its question, and the value that a yes gives it.
const FEATURES: [(&str, &str, &str); 6] = [
    ("awareness", "Tell Claude how full its context is?", "on"),
    ("warnings", "Warn Claude as auto-compact nears, so that it finishes its step?", "on"),
    ("nudge", "Have Claude offer a fresh session once this one is costly?", "on"),
    ("savers", "Point Claude at cheaper ways to read and search?", "advise"),
    ("repoMap", "Give Claude a map of the repository at session start?", "on"),
    ("carryOver", "Give Claude your own words again after each compaction?", "on"),
];

/// The options whose answer differs from how they stand.
pub fn ask(
    present: &Listing,
    input: &mut impl BufRead,
    out: &mut impl Write,
) -> anyhow::Result<Vec<(&'static Spec, Value)>> {
    writeln!(out, "{INTRODUCTION}\n")?;
    let mut changes = Vec::new();
    for (key, question, on) in FEATURES {
        let spec = super::config::find(key)?;
        let was_on = present.standing(spec).value != spec.default_value();
        let is_on = yes_or_no(question, was_on, input, out)?;
        if is_on != was_on {
            changes.push(super::config::check(key, if is_on { on } else { spec.default })?);
        }
    }
    writeln!(out)?;
    Ok(changes)
}

fn yes_or_no(
    question: &str,
    default: bool,
    input: &mut impl BufRead,
    out: &mut impl Write,
) -> anyhow::Result<bool> {
    loop {
        write!(out, "  {question} {} ", if default { "[Y/n]" } else { "[y/N]" })?;
        out.flush()?;
        let mut line = Vec::new();
        ensure!(
            input.read_until(b'\n', &mut line)? > 0,
            "the input ended, so nothing was changed. `--yes` takes the defaults"
        );
        let answer = match decode(&line).trim() {
            "" => Some(default),
            "y" | "Y" => Some(true),
            "n" | "N" => Some(false),
            word => switch(word),
        };
        match answer {
            Some(answer) => return Ok(answer),
            None => writeln!(out, "  Answer y or n.")?,
        }
    }
}
