//! What keeps Claude Code from running a status line, hooks or a plugin that are set up well.

use serde_json::Value;

use super::Places;
use super::report::Finding;
use crate::host::{paths, settings};
use crate::platform::{Env, files};

pub const TOPIC: &str = "Settings";
pub const SKIPPED: &str = "Correct it: Claude Code loads nothing from a file with a mistake.";

pub fn skipped(file: &str, fault: &str) -> Finding {
    Finding::problem(TOPIC, format!("Claude Code skips {file}: {fault}"), SKIPPED)
}

/// All that stands in the way of what is written to the user's settings.
pub fn for_setup(env: &Env, places: &Places) -> Vec<Finding> {
    let (file, name) = (places.settings(), places.show(&places.settings()));
    let skipped = settings::fault_in(&file).map(|fault| skipped(&name, &fault));
    skipped.into_iter().chain(switches(env, places)).collect()
}

pub fn switches(env: &Env, places: &Places) -> Vec<Finding> {
    let (managed, all) =
        (settings::managed_files(), settings::all_files(env, &paths::project(env)));
    let switched_on = |key: &str, among: &[std::path::PathBuf]| {
        let mut loaded = among.iter().filter(|file| settings::fault_in(file).is_none());
        let value = |file| Some((files::read_json::<Value>(file)?[key].as_bool()?, file));
        let (is_on, file) = loaded.find_map(|file| value(file.as_path()))?;
        is_on.then(|| places.show(file))
    };
    let by_anyone = switched_on("disableAllHooks", &all).map(|file| {
        let text = "`disableAllHooks` stops the hooks and the status line";
        Finding::problem(TOPIC, text, format!("Take it out of {file}."))
    });
    let by_organisation = switched_on("allowManagedHooksOnly", &managed).map(|file| {
        let text = format!(
            "`allowManagedHooksOnly` in {file} stops the hooks, the status line and the plugin"
        );
        Finding::problem(
            TOPIC,
            text,
            "Ask your administrator to add ctxview to the managed settings.",
        )
    });
    by_anyone.into_iter().chain(by_organisation).collect()
}
