//! Hooks registered in the settings, for a Claude Code that cannot load the plugin.

use std::path::Path;

use anyhow::Context;
use serde_json::{Value, json};

use super::bundle;
use super::receipt::Receipt;
use super::report::Finding;
use crate::host::settings_edit::Document;
use crate::platform::shell;
use crate::platform::words::mention;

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

/// Registers the plugin's hooks, calling `binary` directly, unless the user has their own of a name.
pub fn install(
    settings: &mut Document,
    receipt: &mut Receipt,
    binary: &Path,
) -> anyhow::Result<Finding> {
    let present = registered(settings);
    let (ours, theirs): (Vec<_>, Vec<_>) =
        present.iter().partition(|entry| receipt.hooks.contains(&entry.command));
    let mut wanted = of_plugin(binary)?;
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

fn of_plugin(binary: &Path) -> anyhow::Result<Vec<Wanted>> {
    let text = bundle::text_of("hooks.json").unwrap_or_default();
    let manifest = Document::parse(text.as_bytes()).ok().context("hooks.json does not parse")?;
    let direct = |entry: Entry| {
        let (_, name) = entry.command.rsplit_once(&format!(" {SUBCOMMAND} "))?;
        let command = format!("{} {SUBCOMMAND} {name}", shell::quote_path(binary));
        let mut group = manifest.get(&["hooks", &entry.event, &entry.place[0]])?;
        let mut hook = group["hooks"].get(entry.place[1].parse::<usize>().ok()?)?.clone();
        hook["command"] = json!(command);
        group["hooks"] = json!([hook]);
        Some(Wanted { name: name.to_owned(), event: entry.event, command, group })
    };
    let wanted: Option<_> = entries(&manifest).into_iter().map(direct).collect();
    wanted.context("a command in hooks.json does not end in a hook's name")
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
