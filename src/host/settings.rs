//! Reading the files that say how Claude Code and ctxview are set up.

use std::io::{self, BufRead, BufReader, Seek};
use std::path::{Path, PathBuf};

use anyhow::Context;
use ctxview_meter::client::{Global, Layer, Settings};
use ctxview_meter::prices::Prices;
use encoding_rs::Encoding;

use super::paths;
use crate::platform::{Env, files};

/// A project's settings files, the one that wins first.
pub fn project_files(project: &Path) -> [PathBuf; 2] {
    ["settings.local.json", "settings.json"].map(|name| project.join(".claude").join(name))
}

pub fn load(env: &Env, project: &Path) -> Settings {
    with_project(of_user(env), project)
}

/// The user's file alone, which is all that the options need.
pub fn of_user(env: &Env) -> Settings {
    Settings::of_user(layer(&paths::user_settings(env)))
}

pub fn with_project(Settings { files: [.., user] }: Settings, project: &Path) -> Settings {
    let [local, shared] = project_files(project).map(|path| layer(&path));
    Settings { files: [local, shared, user] }
}

/// The client passes over a file that does not parse, and `doctor` names it.
fn layer(path: &Path) -> Layer {
    files::read_json(path).unwrap_or_default()
}

/// From `~/.claude.json`, a file of up to several megabytes, in a fixed amount of memory.
pub fn global(path: &Path) -> Global {
    let parse = || {
        let mut file = files::open(path).ok()?;
        // The client rewrites the file often, and a search is many times cheaper than a parse.
        files::has_any(&mut file, &["\"autoCompactEnabled\"", "\"theme\""]).ok()?.then_some(())?;
        file.rewind().ok()?;
        let mut source = BufReader::new(file);
        let mark = Encoding::for_bom(source.fill_buf().ok()?);
        source.consume(mark.map_or(0, |(_, length)| length));
        serde_json::from_reader(source).ok()
    };
    parse().unwrap_or_default()
}

/// From `file`, else the one that `CTXVIEW_PRICES` names, else the usual one if it is there.
pub fn prices(env: &Env, file: Option<&Path>) -> anyhow::Result<Prices> {
    let named = file.map(Path::to_owned).or_else(|| env.path("CTXVIEW_PRICES"));
    let usual = || paths::config_dir(env).join("ctxview").join("prices.json");
    let path = named.clone().unwrap_or_else(usual);
    // A file on the command line may well be a pipe.
    match if file.is_some() { std::fs::read(&path) } else { files::read(&path) } {
        Err(error) if error.kind() == io::ErrorKind::NotFound && named.is_none() => {
            Ok(Prices::default())
        }
        bytes => bytes
            .map_err(anyhow::Error::from)
            .and_then(|bytes| Prices::parse(&files::decode(&bytes)).map_err(anyhow::Error::msg))
            .with_context(|| format!("cannot use the prices in {}", path.display())),
    }
}

/// For the status line and the hooks, which must not fail: a bad file leaves the table.
pub fn price_of(model: &str, env: &Env) -> Option<ctxview_core::Price> {
    prices(env, None).unwrap_or_default().find(model)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_top_level_keys_count_wherever_they_fall() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for padding in 32_730..32_770 {
            let text = format!(
                "\u{feff}{{\"a\":\"{}\",\"autoCompactEnabled\":false}}",
                "x".repeat(padding)
            );
            std::fs::write(&file, text).unwrap();
            assert_eq!(global(file.path()).auto_compact_enabled, Some(false));
        }
        std::fs::write(&file, r#"{"projects": {"autoCompactEnabled": false}}"#).unwrap();
        assert_eq!(global(file.path()), Global::default());
    }
}
