//! Hooks registered in the settings, for a Claude Code that cannot load the plugin.

use std::path::Path;

use ctxview_meter::client::commands::mention;
use ctxview_meter::options::{Options, Savers};
use serde_json::{Value, json};

use super::call::Call;
use super::config;
use super::receipt::Receipt;
use super::report::Finding;
use crate::host::settings_edit::Document;
use crate::platform::shell;

pub const TOPIC: &str = "Hooks";
pub const SUBCOMMAND: &str = "hook";

/// A hook's entry in a settings file.
#[derive(Debug)]
pub struct Entry {
    pub event: String,
    pub matcher: String,
    /// With its `args`, if it has any.
    pub command: String,
    name: Option<String>,
    /// The indexes of its group within the event, and of itself within the group.
    place: [String; 2],
}

impl Entry {
    /// The word after `ctxview hook`, if that is what it runs.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }
}

/// The entries that run ctxview.
pub fn registered(settings: &Document) -> Vec<Entry> {
    entries(settings).into_iter().filter(|entry| entry.name().is_some()).collect()
}

/// Whether a hook is registered that tells Claude its context size unless it is told not to.
pub fn speak_by_default(settings: &Document) -> bool {
    let speaks = |entry: &Entry| matches!(entry.name(), Some("prompt-submit" | "post-tool-use"));
    registered(settings).iter().any(speaks)
}

/// A note on the hooks that are in the settings once setup's own are out.
pub fn by_hand(settings: &Document, consequence: &str) -> Option<Finding> {
    let mut events: Vec<String> = registered(settings).into_iter().map(|it| it.event).collect();
    events.dedup();
    let text = format!("you registered ctxview for {} yourself: {consequence}", events.join(", "));
    let note = Finding::note(TOPIC, text, "Take them out of `hooks` in your settings.");
    (!events.is_empty()).then_some(note)
}

fn entries(settings: &Document) -> Vec<Entry> {
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default().into_iter().enumerate();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut entries = Vec::new();
    for (event, groups) in settings.get(&["hooks"]).iter().filter_map(Value::as_object).flatten() {
        for (group_at, group) in items(groups) {
            for (at, hook) in items(&group["hooks"]) {
                let args = items(&hook["args"]).map(|(_, arg)| format!(" {}", text(&arg)));
                let command = text(&hook["command"]) + &String::from_iter(args);
                entries.push(Entry {
                    event: event.clone(),
                    matcher: text(&group["matcher"]),
                    name: mention(&command, SUBCOMMAND),
                    command,
                    place: [group_at, at].map(|index| index.to_string()),
                });
            }
        }
    }
    entries
}

/// Registers the hooks that the stored options need, calling `binary` directly, unless the user has their own of a name.
pub fn install(
    settings: &mut Document,
    receipt: &mut Receipt,
    binary: &Path,
) -> anyhow::Result<Finding> {
    let present = registered(settings);
    let (ours, theirs): (Vec<_>, Vec<_>) =
        present.iter().partition(|entry| receipt.hooks.contains(&entry.command));
    let mut wanted = wanted(binary, &config::stored(settings));
    wanted.retain(|hook| theirs.iter().all(|entry| entry.name() != Some(&hook.name)));

    let is_there = |hook: &Wanted| {
        ours.iter().any(|entry| {
            (&entry.event, &entry.command) == (&hook.event, &hook.command)
                && hook.group["matcher"].as_str().unwrap_or_default() == entry.matcher
        })
    };
    if ours.len() != wanted.len() || !wanted.iter().all(is_there) {
        remove(settings, receipt);
        for hook in wanted {
            settings.push(&["hooks", &hook.event], hook.group)?;
            receipt.hooks.push(hook.command);
        }
    }
    Ok(Finding::fine(TOPIC, "registered in your settings"))
}

struct Wanted {
    event: String,
    name: String,
    command: String,
    group: Value,
}

/// Each hook, its event, the tools that it is for, and whether these options have a use for it.
/// The first three serve options that may be turned on in mid-session.
fn wanted(binary: &Path, options: &Options) -> Vec<Wanted> {
    let all = [
        ("session-start", "SessionStart", "", true),
        ("prompt-submit", "UserPromptSubmit", "", true),
        ("post-tool-use", "PostToolBatch", "", true),
        ("pre-tool-use", "PreToolUse", "Bash|PowerShell|Read|Grep", options.savers != Savers::Off),
        ("shorten", "PostToolUse", "Bash|PowerShell", options.savers == Savers::Shorten),
        ("stop", "Stop", "", options.nudge),
    ];
    let hook = |(name, event, tools, is_wanted): (&str, &str, &str, bool)| {
        let command = format!("{} {SUBCOMMAND} {name}", shell::quote_program(binary));
        let hooks = json!([{"type": "command", "command": command, "timeout": 10}]);
        let group = match tools {
            "" => json!({"hooks": hooks}),
            _ => json!({"matcher": tools, "hooks": hooks}),
        };
        is_wanted.then(|| Wanted { event: event.to_owned(), name: name.to_owned(), command, group })
    };
    all.into_iter().filter_map(hook).collect()
}

/// After a change of the options: brings the hooks that setup registered in line with them.
pub fn follow_options(settings: &mut Document, receipt: &mut Receipt) -> anyhow::Result<()> {
    let binary = receipt.hooks.iter().find_map(|line| Some(Call::of(line, SUBCOMMAND)?.program));
    let is_in_use = registered(settings).iter().any(|it| receipt.hooks.contains(&it.command));
    binary
        .filter(|_| is_in_use)
        .map_or(Ok(()), |it| install(settings, receipt, Path::new(&it)).map(drop))
}

/// Takes out the hooks that setup registered.
pub fn remove(settings: &mut Document, receipt: &mut Receipt) -> Option<Finding> {
    let mut ours = entries(settings);
    ours.retain(|entry| receipt.hooks.contains(&entry.command));
    receipt.hooks.clear();
    // From the last, so that the indexes of the others hold.
    for Entry { event, place: [group, hook], .. } in ours.iter().rev() {
        let path = ["hooks", event, group, "hooks", hook];
        settings.remove(&path, 3);
        if settings.get(&path[..4]).is_none() {
            settings.remove(&path[..3], 0);
        }
    }
    (!ours.is_empty()).then(|| Finding::fine(TOPIC, "taken out of your settings"))
}
