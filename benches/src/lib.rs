//! Timing whole commands against each other. Each benchmark is a file in `bin/`.

pub mod session;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// For the end-to-end tests' rig, which takes them when it is compiled.
pub const BINARY: &str = match option_env!("CTXVIEW_BIN") {
    Some(path) => path,
    None => "run this through scripts/bench",
};
pub const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// The binary under test, which `scripts/bench` names.
pub fn binary() -> Result<PathBuf> {
    let path = std::env::var_os("CTXVIEW_BIN")
        .context("CTXVIEW_BIN is not set; run this through scripts/bench")?;
    Ok(std::path::absolute(path)?)
}

/// Where downloads are kept between runs: the folder that the tests use.
pub fn cache() -> Result<PathBuf> {
    let var = |name: &str| std::env::var_os(name).map(PathBuf::from);
    let usual = || {
        Some(
            var("XDG_CACHE_HOME")
                .or_else(|| Some(var("HOME")?.join(".cache")))?
                .join("ctxview-test"),
        )
    };
    var("CTXVIEW_TEST_CACHE")
        .or_else(usual)
        .context("there is no home folder; set CTXVIEW_TEST_CACHE")
}

/// The files under `folder` that have one of `extensions`, in order. With none given, all.
pub fn files(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let mut walk = ignore::WalkBuilder::new(folder);
    let mut found = Vec::new();
    for entry in walk.standard_filters(false).sort_by_file_path(Path::cmp).build() {
        let path = entry?.into_path();
        let has = |wanted: &&str| path.extension().is_some_and(|own| own == *wanted);
        if path.is_file() && (extensions.is_empty() || extensions.iter().any(has)) {
            found.push(path);
        }
    }
    Ok(found)
}

/// A line for `sh -c`, with an environment that knows only of `home`.
pub fn shell(line: &str, home: &Path) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]).env_clear().current_dir(home);
    command
        .env("PATH", std::env::var_os("PATH").unwrap_or_default())
        .env("HOME", home)
        .env("LANG", "C.UTF-8");
    command
}

/// The wall time of a command that must succeed. Its output is thrown away.
pub fn time(command: &mut Command) -> Result<Duration> {
    let start = Instant::now();
    let status = command.stdout(Stdio::null()).status()?;
    let elapsed = start.elapsed();
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(elapsed)
}

/// The median time of each of `count` contenders. They take turns, in an order that rotates, so
/// that a busy moment costs them alike. `run(contender, round)` times one run; round 0 warms up.
pub fn race(
    count: usize,
    rounds: usize,
    mut run: impl FnMut(usize, usize) -> Result<Duration>,
) -> Result<Vec<Duration>> {
    let mut times = vec![Vec::with_capacity(rounds); count];
    for round in 0..=rounds {
        for contender in (0..count).map(|turn| (turn + round) % count) {
            let elapsed = run(contender, round)?;
            times[contender].extend((round > 0).then_some(elapsed));
        }
    }
    Ok(times.into_iter().map(median).collect())
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times.get(times.len() / 2).copied().unwrap_or_default()
}

/// The peak resident memory of a command from [`shell`], in MB.
///
/// GNU time measures it, because a child of this process would be charged with this one's peak.
pub fn peak_memory(command: &Command, input: Stdio) -> Result<f64> {
    let report = tempfile::NamedTempFile::new()?;
    let mut timed = Command::new("/usr/bin/time");
    timed
        .args(["-f", "%M", "-o"])
        .arg(report.path())
        .arg(command.get_program())
        .args(command.get_args());
    timed.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    timed.current_dir(command.get_current_dir().unwrap_or(Path::new("."))).stdin(input);
    time(&mut timed).context("measuring memory needs GNU time, at /usr/bin/time")?;
    let kibibytes: f64 = std::fs::read_to_string(report.path())?.trim().parse()?;
    Ok(kibibytes * 1024.0 / 1e6)
}
