//! Hooks registered in the settings, for a Claude Code that cannot load the plugin.

use std::path::Path;

use ctxview_meter::client::commands::mention;
use ctxview_meter::options::{Options, Savers};
use serde_json::{Value, json};

use super::call::Call;
use super::config;
use super::receipt::{Hook, Receipt};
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
    value: Value,
    /// The indexes of its group within the event, and of itself within the group.
    place: [String; 2],
}

impl Entry {
    /// The word after `ctxview hook`, if that is what it runs.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn is(&self, hook: &Hook) -> bool {
        (&self.event, &self.matcher, &self.value) == (&hook.event, &hook.matcher, &hook.entry)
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
                    value: hook,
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
    register(settings, receipt, wanted(binary, &config::stored(settings)))?;
    Ok(Finding::fine(TOPIC, "registered in your settings"))
}

fn register(
    settings: &mut Document,
    receipt: &mut Receipt,
    mut wanted: Vec<(&str, Hook)>,
) -> anyhow::Result<()> {
    let (ours, theirs) = divided(settings, receipt);
    wanted.retain(|(name, _)| theirs.iter().all(|entry| entry.name() != Some(name)));

    let is_there = |(_, hook): &(&str, Hook)| ours.iter().any(|entry| entry.is(hook));
    if ours.len() != wanted.len() || !wanted.iter().all(is_there) {
        remove(settings, receipt);
        for (_, hook) in &wanted {
            let group = match hook.matcher.as_str() {
                "" => json!({"hooks": [hook.entry]}),
                tools => json!({"matcher": tools, "hooks": [hook.entry]}),
            };
            settings.push(&["hooks", &hook.event], group)?;
        }
    }
    receipt.registered = wanted.into_iter().map(|(_, hook)| hook).collect();
    Ok(())
}

/// The entries that are as setup wrote them, and the others. A second copy is the user's.
fn divided(settings: &Document, receipt: &Receipt) -> (Vec<Entry>, Vec<Entry>) {
    let mut unmet = Vec::from_iter(&receipt.registered);
    entries(settings).into_iter().partition(|entry| {
        unmet.iter().position(|hook| entry.is(hook)).map(|at| unmet.remove(at)).is_some()
    })
}

/// Each hook, its event, the tools that it is for, and whether these options have a use for it.
/// The first three serve options that may be turned on in mid-session.
fn wanted(binary: &Path, options: &Options) -> Vec<(&'static str, Hook)> {
    let all = [
        ("session-start", "SessionStart", "", true),
        ("prompt-submit", "UserPromptSubmit", "", true),
        ("post-tool-use", "PostToolBatch", "", true),
        ("pre-tool-use", "PreToolUse", "Bash|PowerShell|Read|Grep", options.savers != Savers::Off),
        ("shorten", "PostToolUse", "Bash|PowerShell", options.savers == Savers::Shorten),
        ("stop", "Stop", "", options.nudge),
    ];
    let hook = |(name, event, tools, is_wanted): (&'static str, &str, &str, bool)| {
        let command = format!("{} {SUBCOMMAND} {name}", shell::quote_program(binary));
        let entry = json!({"type": "command", "command": command, "timeout": 10});
        is_wanted
            .then(|| (name, Hook { event: event.to_owned(), matcher: tools.to_owned(), entry }))
    };
    all.into_iter().filter_map(hook).collect()
}

/// After a change of the options from `before`: brings the hooks that setup registered in line with
/// them. One that the user has taken out stays out.
pub fn follow_options(
    settings: &mut Document,
    receipt: &mut Receipt,
    before: &Options,
) -> anyhow::Result<()> {
    let (ours, _) = divided(settings, receipt);
    let program = ours.iter().find_map(|it| Some(Call::of(&it.command, SUBCOMMAND)?.program));
    let Some(binary) = program.as_deref().map(Path::new) else { return Ok(()) };
    let mut taken_out = wanted(binary, before);
    taken_out.retain(|(name, _)| ours.iter().all(|entry| entry.name() != Some(name)));
    let mut wanted = wanted(binary, &config::stored(settings));
    wanted.retain(|hook| !taken_out.contains(hook));
    register(settings, receipt, wanted)
}

/// Takes out the hooks that setup registered.
pub fn remove(settings: &mut Document, receipt: &mut Receipt) -> Option<Finding> {
    let (ours, _) = divided(settings, receipt);
    receipt.registered.clear();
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
