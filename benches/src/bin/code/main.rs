//! `ctxview code` on other people's code: `scripts/bench code [outlines|questions|speed]`.

mod corpus;
mod outlines;
mod questions;
mod rust_items;
mod speed;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

type Part = fn(&Bench) -> Result<()>;

const PARTS: [(&str, Part); 3] =
    [("outlines", outlines::run), ("questions", questions::run), ("speed", speed::run)];

fn main() -> Result<()> {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let is_part = |name: &String| PARTS.iter().any(|(part, _)| part == name);
    ensure!(wanted.iter().all(is_part), "the parts are outlines, questions and speed");
    let scratch = tempfile::tempdir()?;
    let bench = Bench { binary: ctxview_bench::binary()?, home: scratch.path().canonicalize()? };
    for (name, run) in PARTS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            run(&bench)?;
            println!();
        }
    }
    Ok(())
}

pub struct Bench {
    binary: PathBuf,
    /// A throw-away home, which also takes the downloads.
    home: PathBuf,
}

impl Bench {
    /// A program that runs in `folder` and knows nothing of the user.
    fn command(&self, program: impl AsRef<Path>, folder: &Path) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(folder).env_clear().env("HOME", &self.home);
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command
    }

    fn code(&self, folder: &Path, args: &[&str]) -> Command {
        let mut command = self.command(&self.binary, folder);
        command.env("CLAUDE_PROJECT_DIR", folder).arg("code").args(args);
        command
    }

    fn json(&self, folder: &Path, args: &[&str]) -> Result<Value> {
        Ok(serde_json::from_str(&output(self.code(folder, args).args(["--format", "json"]))?)?)
    }
}

/// What a command that must succeed prints.
fn output(command: &mut Command) -> Result<String> {
    let done =
        command.output().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(done.status.success(), "{command:?}: {}", String::from_utf8_lossy(&done.stderr));
    Ok(String::from_utf8_lossy(&done.stdout).into_owned())
}

/// The entries of a list in an answer.
fn list<'a>(object: &'a Value, key: &str) -> &'a [Value] {
    object[key].as_array().map_or(&[], Vec::as_slice)
}

/// A string or a number in an answer, as text.
fn field(object: &Value, key: &str) -> String {
    object[key].as_str().map_or_else(|| object[key].to_string(), str::to_owned)
}
