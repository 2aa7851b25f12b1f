//! The questions that setup asks on a terminal.

use std::io::{BufRead, Write};

use anyhow::ensure;
use ctxview_meter::client::switch;
use ctxview_meter::options::Spec;
use serde_json::Value;

use super::config::{self, Listing};
use super::preview::Preview;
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
pub fn ask(present: &Listing, preview: &Preview, talk: &mut Talk) -> anyhow::Result<Vec<Change>> {
    let mut changes = preview.ask(present, talk)?;
    writeln!(talk.out, "{INTRODUCTION}\n")?;
    for (key, question, on) in FEATURES {
        let spec = config::find(key)?;
        let was_on = present.standing(spec).value != spec.default_value();
        let question = format!("{question} {}", if was_on { "[Y/n]" } else { "[y/N]" });
        let is_on = talk.ask(&question, "Answer y or n.", |answer| match answer {
            "" => Some(was_on),
            "y" | "Y" => Some(true),
            "n" | "N" => Some(false),
            word => switch(word),
        })?;
        if is_on != was_on {
            changes.push(config::check(key, if is_on { on } else { spec.default })?);
        }
    }
    writeln!(talk.out)?;
    Ok(changes)
}

pub type Change = (&'static Spec, Value);

pub struct Talk<'a> {
    pub input: &'a mut dyn BufRead,
    pub out: &'a mut dyn Write,
}

impl Talk<'_> {
    /// Puts a question until `read` takes the answer.
    pub fn ask<T>(
        &mut self,
        question: &str,
        help: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> anyhow::Result<T> {
        loop {
            write!(self.out, "  {question} ")?;
            self.out.flush()?;
            let mut line = Vec::new();
            ensure!(
                self.input.read_until(b'\n', &mut line)? > 0,
                "the input ended, so nothing was changed. `--yes` takes the defaults"
            );
            match read(decode(&line).trim()) {
                Some(answer) => return Ok(answer),
                None => writeln!(self.out, "  {help}")?,
            }
        }
    }
}
