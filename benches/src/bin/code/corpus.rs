//! Fetches packages at pinned versions with their registries' own clients. None of them is run.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::{Bench, field, list, output};

/// Unpacks `registry:name@version` into a folder of its own, or finds it there.
pub fn fetch(bench: &Bench, package: &str) -> Result<PathBuf> {
    let (registry, pinned) = package.split_once(':').context("a package has no registry")?;
    let (name, version) = pinned.split_once('@').context("a package has no version")?;
    let folder = bench.home.join("packages").join(pinned);
    if folder.exists() {
        return Ok(folder);
    }
    fs::create_dir_all(&folder)?;
    let scratch = tempfile::tempdir()?;
    let run = |program: &str, args: &[&str]| {
        output(Command::new(program).args(args).current_dir(&scratch))
    };
    let target = &folder.to_string_lossy();
    match registry {
        "pypi" => {
            let install =
                ["-m", "pip", "install", "--no-deps", "--no-compile", "--only-binary=:all:"];
            run(
                "python3",
                &[&install[..], &["--target", target, &format!("{name}=={version}")]].concat(),
            )?;
        }
        "npm" => {
            let archive = run("npm", &["pack", "--silent", "--ignore-scripts", pinned])?;
            run("tar", &["xzf", archive.trim(), "--strip-components=1", "-C", target])?;
        }
        "crate" => {
            run("cargo", &["init", "--lib", "--vcs=none", "--name=fetch"])?;
            run("cargo", &["add", "--no-default-features", &format!("{name}@={version}")])?;
            let metadata: Value =
                serde_json::from_str(&run("cargo", &["metadata", "--format-version=1"])?)?;
            let found = list(&metadata, "packages").iter().find(|each| each["name"] == name);
            let manifest = field(found.context("cargo did not fetch the crate")?, "manifest_path");
            run("cp", &["-R", &manifest.replace("Cargo.toml", "."), target])?;
        }
        _ => bail!("no such registry: {registry}"),
    }
    Ok(folder)
}
