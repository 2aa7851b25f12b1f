//! Holds `code outline` to independent parsers: Python's `ast` on its standard library, and `syn`.
//!
//! A declaration agrees if its kind, qualified name, line and last line are all the same.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::{Bench, corpus, field, list, output, rust_items};

const CRATES: [&str; 5] = [
    "crate:tokio@1.40.0",
    "crate:regex-automata@0.4.8",
    "crate:serde_json@1.0.128",
    "crate:rayon@1.10.0",
    "crate:clap_builder@4.5.20",
];

/// The share of declarations on either side that must have their equal on the other.
const LEAST_AGREEMENT: f64 = 0.999;

/// Prints the library's folder, and then a line of JSON for each of its files that `ast` accepts.
const PYTHON: &str = r#"
import ast, json, pathlib, sysconfig, warnings

def declarations(node, scopes, scope_kind):
    for child in ast.iter_child_nodes(node):
        def row(kind, name, line):
            return f"{kind} {'.'.join(scopes + [name])} {line}-{child.end_lineno}"
        if isinstance(child, ast.ClassDef):
            yield row("class", child.name, child.lineno)
            yield from declarations(child, scopes + [child.name], "class")
        elif isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield row("method" if scope_kind == "class" else "function", child.name, child.lineno)
            yield from declarations(child, scopes + [child.name], "function")
        elif isinstance(child, (ast.Assign, ast.AnnAssign)) and scope_kind != "function":
            for target in child.targets if isinstance(child, ast.Assign) else [child.target]:
                for name in ast.walk(target):
                    if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store):
                        outside = "constant" if name.id.isupper() else "variable"
                        yield row("field" if scope_kind == "class" else outside, name.id, name.lineno)
        elif type(child).__name__ == "TypeAlias":
            yield row("type", child.name.id, child.name.lineno)
        elif not isinstance(child, ast.expr):
            yield from declarations(child, scopes, scope_kind)

warnings.simplefilter("ignore")
library = pathlib.Path(sysconfig.get_path("stdlib")).resolve()
print(library)
for path in sorted(library.rglob("*.py")):
    if "site-packages" in path.parts or path.is_symlink():
        continue
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):
        continue
    print(json.dumps({"path": str(path), "rows": list(declarations(tree, [], "module"))}))
"#;

/// A file's declarations by the other parser, each as `kind qualified.name line-last`.
#[derive(Deserialize)]
struct Expected {
    path: PathBuf,
    rows: BTreeSet<String>,
}

pub fn run(bench: &Bench) -> Result<()> {
    println!(
        "{:<34} {:>6} {:>13} {:>8} {:>6}",
        "outlines", "files", "declarations", "missing", "extra"
    );
    let listing = output(Command::new("python3").args(["-c", PYTHON]))?;
    let (library, files) = listing.split_once('\n').unwrap_or_default();
    let files = files.lines().map(serde_json::from_str).collect::<Result<Vec<_>, _>>()?;
    let version = output(Command::new("python3").arg("--version"))?;
    let mut worst =
        compare(bench, &format!("ast: {} library", version.trim()), Path::new(library), &files)?;

    for package in CRATES {
        let folder = corpus::fetch(bench, package)?;
        let mut files = Vec::new();
        for path in ctxview_bench::files(&folder, &["rs"])? {
            files.push(Expected { rows: rust_items::rows(&fs::read_to_string(&path)?)?, path });
        }
        worst = worst.min(compare(bench, &package.replace("crate:", "syn: "), &folder, &files)?);
    }
    ensure!(
        worst >= LEAST_AGREEMENT,
        "only {:.2}% of one set of declarations agree",
        worst * 100.0
    );
    Ok(())
}

/// Prints a row, and each difference on standard error. Gives the share that agrees.
fn compare(bench: &Bench, title: &str, folder: &Path, files: &[Expected]) -> Result<f64> {
    let (mut total, mut missing, mut extra) = (0, 0, 0);
    for Expected { path, rows } in files {
        let path = path.strip_prefix(folder)?.to_string_lossy();
        let answer = bench.json(folder, &["outline", &path, "--fields", "--budget=0"])?;
        let row = |each| {
            let [kind, name, line, last] =
                ["kind", "qualified", "line", "end_line"].map(|key| field(each, key));
            format!("{kind} {name} {line}-{last}")
        };
        let found: BTreeSet<String> = list(&answer, "declarations").iter().map(row).collect();
        total += rows.len();
        missing +=
            rows.difference(&found).inspect(|row| eprintln!("  missing {path}: {row}")).count();
        extra += found.difference(rows).inspect(|row| eprintln!("  extra   {path}: {row}")).count();
    }
    ensure!(total > 0, "{title}: the other parser found no declarations");
    println!("{title:<34} {:>6} {total:>13} {missing:>8} {extra:>6}", files.len());
    Ok(1.0 - missing.max(extra) as f64 / total as f64)
}
