//! Other status lines beside ctxview and `cat`: `scripts/bench peers [ROUNDS]`.
//!
//! Each is installed as its users would install it, and runs with its default settings.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use ctxview_bench::session::Session;
use ctxview_bench::{binary, cache, peak_memory, race, time};
use serde_json::json;

const CRATE: (&str, &str) = ("claude-code-status-line", "1.4.0");
/// The package, its version, and the command that its documentation gives.
const PACKAGES: [(&str, &str, &str); 3] = [
    ("@cometix/ccline", "1.1.2", "ccline"),
    ("ccusage", "20.0.24", "ccusage statusline"),
    ("ccstatusline", "2.2.30", "ccstatusline"),
];

fn main() -> Result<()> {
    let rounds = std::env::args().nth(1).map_or(Ok(30), |rounds| rounds.parse())?;
    let contenders = install()?;
    println!("| Transcript | Status line | ms | × `cat` | MB |\n|---|---|--:|--:|--:|");
    let mut shown = Vec::new();
    for (size, bytes) in [("small", 0), ("60 MB", 60_000_000)] {
        let mut session = Session::new(bytes, &json!({}))?;
        // In a home of its own, each starts with no cache of an earlier figure.
        if bytes == 0 {
            let show = |(_, line): &(String, String)| {
                Ok(without_escapes(&session.command(line, "statusline")?.output()?.stdout))
            };
            shown = contenders.iter().map(show).collect::<Result<_>>()?;
        }
        let mut current = usize::MAX;
        let times = race(contenders.len(), rounds, |entry, round| {
            if std::mem::replace(&mut current, round) != round {
                session.take_turn(350_000 - round as u64 % 50, 40)?;
            }
            time(&mut session.command(&contenders[entry].1, "statusline")?)
        })?;
        for ((name, line), median) in contenders.iter().zip(&times) {
            session.take_turn(350_000, 40)?;
            let memory = peak_memory(
                &session.command(line, "statusline")?,
                session.input("statusline")?.into(),
            )?;
            println!(
                "| {size} | {name} | {:.2} | {:.2} | {memory:.1} |",
                median.as_secs_f64() * 1e3,
                median.div_duration_f64(times[0])
            );
        }
    }
    println!("\nWith 350k held on the default model, where 17k is left:\n");
    contenders.iter().zip(shown).skip(1).for_each(|((name, _), row)| println!("{name}\n    {row}"));
    Ok(())
}

/// Each contender's name and command line, `cat` first.
fn install() -> Result<Vec<(String, String)>> {
    let root = cache()?.join("peers");
    let quoted = |path: PathBuf| format!("'{}'", path.display());
    let mut contenders = vec![
        ("`cat`".to_owned(), "/bin/cat".to_owned()),
        ("ctxview".to_owned(), quoted(binary()?) + " statusline"),
    ];

    let (name, version) = CRATE;
    let prefix = root.join(format!("{name}-{version}"));
    let program = prefix.join("bin").join(name);
    provide(
        &program,
        Command::new("cargo")
            .args(["install", "--quiet", name, "--version", version, "--root"])
            .arg(&prefix),
    )?;
    contenders.push((format!("{name} {version}"), quoted(program)));

    for (package, version, line) in PACKAGES {
        let (command, arguments) = line.split_once(' ').unwrap_or((line, ""));
        let prefix = root.join(format!("{command}-{version}"));
        let program = prefix.join("bin").join(command);
        // An install script may copy its program into the home folder.
        let mut npm = Command::new("sh");
        npm.args(["-c", r#"npm_config_userconfig=$(npm config get userconfig) HOME=$1 npm install --silent --global --prefix "$1" "$2""#, "sh"]);
        provide(&program, npm.arg(&prefix).arg(format!("{package}@{version}")))?;
        contenders
            .push((format!("{package} {version}"), format!("{} {arguments}", quoted(program))));
        // CCometixLine's documentation also offers the native program, without its Node.js launcher.
        let native = ctxview_bench::files(&prefix, &[])?.into_iter().find(|path| {
            path.ends_with("ccline")
                && path.to_string_lossy().contains("/ccline-")
                && !path.is_symlink()
        });
        contenders
            .extend(native.map(|path| (format!("{package} {version}, native"), quoted(path))));
    }
    Ok(contenders)
}

fn provide(program: &Path, installer: &mut Command) -> Result<()> {
    ensure!(
        program.exists() || installer.status()?.success() && program.exists(),
        "{installer:?} did not install {}",
        program.display()
    );
    Ok(())
}

/// One line of text, with colours and runs of spaces taken out.
fn without_escapes(output: &[u8]) -> String {
    let text = String::from_utf8_lossy(output);
    let mut parts = text.split('\x1b');
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| {
        part.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |(_, text)| text)
    });
    std::iter::once(first)
        .chain(rest)
        .collect::<String>()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}
