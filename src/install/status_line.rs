//! The `statusLine` setting.

use std::path::Path;

use anyhow::bail;
use ctxview_meter::client::commands::is_our_status_line;
use serde_json::json;

use super::call::Call;
use super::receipt::Receipt;
use super::report::Finding;
use crate::host::settings_edit::Document;
use crate::platform::{Env, files, shell};

pub const TOPIC: &str = "Status line";
const SUBCOMMAND: &str = "statusline";
const SETTING: [&str; 1] = ["statusLine"];
const KIND: [&str; 2] = ["statusLine", "type"];
const COMMAND: [&str; 2] = ["statusLine", "command"];
pub const REFRESH: [&str; 2] = ["statusLine", "refreshInterval"];

pub const MALFORMED: &str = r#"`statusLine` needs "type": "command", and text as its "command""#;

/// Without a timer, an idle client would not show `/autocompact`, `ctxview hide` or a new option.
const REFRESH_SECONDS: u64 = 2;

/// Whose a status line's command is.
#[derive(Debug)]
pub enum Owner<'a> {
    Ctxview(Call<'a>),
    /// The user's, with a call of ctxview built in.
    Shared,
    User,
}

pub fn owner(command: &str) -> Owner<'_> {
    match Call::of(command, SUBCOMMAND) {
        Some(call) => Owner::Ctxview(call),
        None if is_our_status_line(command) => Owner::Shared,
        None => Owner::User,
    }
}

pub fn command(settings: &Document) -> Option<String> {
    settings.get(&COMMAND)?.as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned)
}

/// Says what the row is drawn with.
pub fn describe(wrapped: Option<&str>) -> String {
    wrapped.map_or("the row".into(), |own| format!("the row, under your own line `{own}`"))
}

pub fn install(
    settings: &mut Document,
    receipt: &mut Receipt,
    binary: &Path,
    env: &Env,
) -> anyhow::Result<Finding> {
    let is_other_kind = settings.get(&KIND).is_some_and(|kind| kind != "command");
    if is_other_kind || settings.get(&COMMAND).is_some_and(|command| !command.is_string()) {
        bail!("{MALFORMED}. Correct it in the settings, then try again");
    }
    let row = format!("{} {SUBCOMMAND}", shell::quote_program(binary));
    let present = command(settings);
    let line = match present.as_deref().map(|line| (line, owner(line))) {
        Some((_, Owner::Shared)) => {
            return Ok(Finding::fine(TOPIC, "yours, which already calls ctxview"));
        }
        Some((line, Owner::Ctxview(call))) => {
            let is_this = call.binary(env).is_some_and(|it| files::same_file(&it, binary));
            if is_this { line.to_owned() } else { call.through(binary) }
        }
        own => {
            receipt.forget(&SETTING);
            own.map_or(row.clone(), |(own, _)| {
                format!("{row} {}", shell::quote_flag("--wrap", own))
            })
        }
    };
    settings.set(&KIND, json!("command"))?;
    settings.set(&COMMAND, json!(line))?;
    if settings.get(&REFRESH).is_none() {
        receipt.set(settings, &REFRESH, json!(REFRESH_SECONDS))?;
    }
    let call = Call::of(&line, SUBCOMMAND);
    Ok(Finding::fine(TOPIC, describe(call.as_ref().and_then(Call::wrapped))))
}

pub fn remove(settings: &mut Document, receipt: &mut Receipt) -> anyhow::Result<Option<Finding>> {
    let Some(line) = command(settings) else { return Ok(None) };
    let call = match owner(&line) {
        // Setup names the binary by its full path, so a line that goes by PATH is the user's.
        Owner::Ctxview(call) if Path::new(&call.program).is_absolute() => call,
        Owner::User => return Ok(None),
        Owner::Ctxview(_) | Owner::Shared => {
            receipt.undo(settings, &SETTING)?;
            let text = format!("your own line still calls ctxview: `{line}`");
            return Ok(Some(Finding::note(
                TOPIC,
                text,
                "Take that call out of `statusLine` in your settings.",
            )));
        }
    };
    let Some(own) = call.wrapped() else {
        settings.remove(&SETTING, 0);
        return Ok(Some(Finding::fine(TOPIC, "removed")));
    };
    settings.set(&COMMAND, json!(own))?;
    receipt.undo(settings, &SETTING)?;
    Ok(Some(Finding::fine(TOPIC, format!("your own again: `{own}`"))))
}
