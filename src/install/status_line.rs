//! The `statusLine` setting.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::bail;
use ctxview_meter::client::commands::is_our_status_line;
use serde_json::json;

use super::call::Call;
use super::config;
use super::receipt::Receipt;
use super::report::Finding;
use crate::host::settings_edit::Document;
use crate::platform::{Env, files, shell};

pub const TOPIC: &str = "Status line";
pub const SUBCOMMAND: &str = "statusline";
const SETTING: [&str; 1] = ["statusLine"];
const KIND: [&str; 2] = ["statusLine", "type"];
pub const COMMAND: [&str; 2] = ["statusLine", "command"];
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
        Some((line, Owner::Ctxview(call))) if runs(&call, binary, env) => line.to_owned(),
        Some((_, Owner::Ctxview(call))) if is_another_copy(&call, receipt, env) => {
            call.through(binary)
        }
        own => {
            receipt.forget(&SETTING);
            own.map_or(row.clone(), |(own, _)| {
                format!("{row} {}", shell::quote_flag("--wrap", own))
            })
        }
    };
    receipt.set(settings, &KIND, json!("command"))?;
    receipt.set(settings, &COMMAND, json!(line))?;
    if settings.get(&REFRESH).is_none() {
        receipt.set(settings, &REFRESH, json!(REFRESH_SECONDS))?;
    }
    let call = Call::of(&line, SUBCOMMAND);
    Ok(Finding::fine(TOPIC, describe(call.as_ref().and_then(Call::wrapped))))
}

fn runs(call: &Call, binary: &Path, env: &Env) -> bool {
    call.binary(env).is_some_and(|it| files::same_file(&it, binary))
}

/// Whether this binary can stand in for the call's program. A script of the user's has to go on running.
fn is_another_copy(call: &Call, receipt: &Receipt, env: &Env) -> bool {
    let mut written = receipt.values(&COMMAND).filter_map(|it| Call::of(it.as_str()?, SUBCOMMAND));
    let is_script = |program: PathBuf| {
        let mut start = [0; 2];
        files::open(&program).and_then(|mut it| it.read_exact(&mut start)).is_ok()
            && start == *b"#!"
    };
    written.any(|ours| ours.program == call.program)
        || call.has_the_plain_name() && !call.binary(env).is_some_and(is_script)
}

pub fn remove(settings: &mut Document, receipt: &mut Receipt) -> anyhow::Result<Option<Finding>> {
    let (was_ours, is_made) = (receipt.wrote(settings, &COMMAND), receipt.made(&SETTING));
    let is_replaced = !was_ours && command(settings).is_some_and(|it| !is_our_status_line(&it));
    receipt.undo(settings, &COMMAND)?;
    if !is_replaced {
        receipt.undo(settings, &REFRESH)?;
    }
    let mut orphans = Vec::new();
    if was_ours && settings.get(&COMMAND).is_none() {
        receipt.undo(settings, &SETTING)?;
        // Claude Code loads nothing from settings whose status line has no command.
        if is_made {
            orphans = config::stored_keys(settings, &SETTING);
            settings.remove(&SETTING, 0);
        }
    }
    receipt.forget(&SETTING);
    orphans.retain(|key| key != KIND[1]);
    Ok(match command(settings) {
        Some(line) if is_our_status_line(&line) => Some(still_calls(&line)),
        _ if !was_ours => None,
        Some(own) => Some(Finding::fine(TOPIC, format!("your own again: `{own}`"))),
        None if orphans.is_empty() => Some(Finding::fine(TOPIC, "removed")),
        None => Some(Finding::fine(TOPIC, format!("removed, with its `{}`", orphans.join("`, `")))),
    })
}

fn still_calls(line: &str) -> Finding {
    let remedy = match Call::of(line, SUBCOMMAND).as_ref().and_then(Call::wrapped) {
        Some(own) => format!("To do without, set the `command` of `statusLine` to `{own}`."),
        None => "To do without, take that call out of `statusLine` in your settings.".to_owned(),
    };
    Finding::note(TOPIC, format!("your own line still calls ctxview: `{line}`"), remedy)
}
