//! Times repeated questions against ripgrep's search for the same name, on 5,000 real files.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ctxview_bench::{peak_memory, race, time};

use crate::{Bench, corpus, output};

const FILES: usize = 5_000;
const ROUNDS: usize = 11;
const TARGET: f64 = 3.0;

/// Each with the folder that has its source. The last fills up what the others leave.
const PACKAGES: [(&str, &str); 8] = [
    ("crate:tokio@1.40.0", "."),
    ("crate:libgit2-sys@0.17.0", "libgit2"),
    ("npm:rxjs@7.8.1", "src"),
    ("npm:eslint@8.57.0", "lib"),
    ("npm:three@0.160.0", "src"),
    ("pypi:django@4.2.16", "django"),
    ("pypi:sympy@1.12", "sympy"),
    ("pypi:twisted@24.7.0", "twisted"),
];

/// Rare names, then common ones.
const QUESTIONS: [[&str; 2]; 9] = [
    ["symbol", "get_object_or_404"],
    ["usages", "get_object_or_404"],
    ["calls", "get_object_or_404"],
    ["hierarchy", "BaseCache"],
    ["symbol", "name"],
    ["usages", "name"],
    ["calls", "get"],
    ["usages", "Model.save"],
    ["hierarchy", "Field"],
];

pub fn run(bench: &Bench) -> Result<()> {
    let tree = &bench.home.join("tree");
    let bytes = lay_out(bench, tree)?;
    let ripgrep = output(bench.command("rg", tree).arg("--version"))
        .context("this benchmark needs ripgrep")?;
    println!(
        "{FILES} files, {:.0} MB; {}; medians of {ROUNDS}",
        bytes as f64 / 1e6,
        ripgrep.lines().next().unwrap_or_default()
    );
    println!(
        "{:<28} {:>6} {:>9} {:>11} {:>11} {:>8} {:>6}",
        "speed", "files", "first", "repeated", "after edit", "ripgrep", "ratio"
    );

    let mut worst: f64 = 0.0;
    for (number, question @ [_, name]) in QUESTIONS.iter().enumerate() {
        let name = name.rsplit('.').next().unwrap_or(name);
        let ask = || {
            let mut command = bench.code(tree, question);
            time(command.env("CTXVIEW_STATE_DIR", bench.home.join(format!("state-{number}"))))
        };
        let search = |flags: &str| {
            let mut command = bench.command("rg", tree);
            command.args([flags, name, "."]);
            command
        };
        let holders = output(search("-lw").arg("--sort=path"))?;
        let first = ask()?;
        let times = race(4, ROUNDS, |contender, _| match contender {
            0 => ask(),
            1 => edit(&tree.join(holders.lines().next().unwrap_or_default())).and_then(|()| ask()),
            2 => time(&mut search("-n")),
            _ => time(&mut search("-nw")),
        })?;
        let grep = times[2].min(times[3]);
        let ratio = times[0].as_secs_f64() / grep.as_secs_f64();
        worst = worst.max(ratio);
        let [first, repeated, edited, grep] = [first, times[0], times[1], grep].map(millis);
        println!(
            "{:<28} {:>6} {first:>9} {repeated:>11} {edited:>11} {grep:>8} {ratio:>6.2}",
            question.join(" "),
            holders.lines().count()
        );
    }

    let map = || bench.code(tree, &["outline"]);
    let first = time(&mut map())?;
    let repeated = race(1, 5, |_, _| time(&mut map()))?[0];
    println!(
        "{:<28} {FILES:>6} {:>9} {:>11}",
        "outline (the map)",
        millis(first),
        millis(repeated)
    );
    let common = peak_memory(&bench.code(tree, &["usages", "name"]), std::process::Stdio::null())?;
    let of_map = peak_memory(&map(), std::process::Stdio::null())?;
    println!("peak memory: {common:.0} MB for `usages name`, {of_map:.0} MB for the map");
    ensure!(worst <= TARGET, "a repeated question took {worst:.2} times ripgrep, over {TARGET}");
    Ok(())
}

fn millis(time: Duration) -> String {
    format!("{:.0} ms", time.as_secs_f64() * 1e3)
}

fn edit(path: &Path) -> Result<()> {
    Ok(File::options().append(true).open(path)?.write_all(b"\n")?)
}

/// Copies source files that are not empty into `tree`, and gives their size.
fn lay_out(bench: &Bench, tree: &Path) -> Result<u64> {
    let (mut count, mut bytes) = (0, 0);
    for (number, (package, part)) in PACKAGES.iter().enumerate() {
        let folder = corpus::fetch(bench, package)?;
        for path in ctxview_bench::files(&folder.join(part), &["rs", "c", "h", "js", "ts", "py"])? {
            if count < FILES && path.metadata()?.len() > 0 {
                let copy = tree.join(number.to_string()).join(path.strip_prefix(&folder)?);
                fs::create_dir_all(copy.parent().unwrap_or(tree))?;
                (count, bytes) = (count + 1, bytes + fs::copy(&path, &copy)?);
            }
        }
    }
    ensure!(count == FILES, "the packages have only {count} source files");
    Ok(bytes)
}
