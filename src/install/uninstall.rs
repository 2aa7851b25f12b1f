//! Taking out what setup put in.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use serde_json::json;

use super::receipt::Receipt;
use super::report::{Finding, Outcome};
use super::{Places, config, hooks, lasting, plugin, status_line};
use crate::host::settings_edit::{self, Document};
use crate::platform::{Env, files};
use crate::state::StateDir;

/// What [`carry_out`] would do.
pub fn rehearse(env: &Env) -> anyhow::Result<Outcome> {
    let places = Places::of(env)?;
    let mut settings = settings_edit::read(&places.settings())?;
    let before = settings.to_bytes();
    let outcome = change(&mut settings, &places, env)?;
    Ok(Outcome { changed: outcome.changed || settings.to_bytes() != before, ..outcome })
}

/// The settings are written first, so they never point at what is gone.
pub fn carry_out(env: &Env) -> anyhow::Result<Outcome> {
    let places = Places::of(env)?;
    let edited = settings_edit::edit(&places.settings(), |it| change(it, &places, env))?;
    delete_files(&places)?;
    Ok(Outcome::of(edited, &places))
}

fn change(settings: &mut Document, places: &Places, env: &Env) -> anyhow::Result<Outcome> {
    let receipt = &mut Receipt::load(&places.receipt());
    let mut findings = Vec::from_iter(status_line::remove(settings, receipt)?);
    findings.extend(plugin::remove(settings, receipt, places)?);
    findings.extend(hooks::remove(settings, receipt));
    receipt.undo(settings, &config::OPTIONS)?;

    if settings.get(&plugin::ENABLED) == Some(json!(true)) {
        let remedy = format!("Run `claude plugin uninstall {}`.", plugin::ID);
        findings.push(Finding::note(
            plugin::TOPIC,
            "stays, since you installed it from a marketplace",
            remedy,
        ));
    }
    findings.extend(hooks::by_hand(settings, "these stay"));
    let kept: Vec<String> = config::stored_keys(settings, &config::OPTIONS);
    if !kept.is_empty() {
        let text = format!("those that you set yourself stay: {}", kept.join(", "));
        findings.push(Finding::fine(config::TOPIC, text));
    }
    let data = StateDir::of(env).data();
    if data.exists() {
        let text = format!("handoff notes and savings totals stay in {}", places.show(&data));
        findings.push(Finding::fine("Your data", text));
    }
    Ok(Outcome { changed: places.plugin().exists() || places.receipt().exists(), findings })
}

pub(super) fn delete_files(places: &Places) -> anyhow::Result<()> {
    plugin::delete(places)?;
    lasting::delete(&places.binary());
    // A setup that was killed may have left the draft of its receipt.
    let is_draft = |path: &PathBuf| {
        path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(".ctxview-"))
    };
    for file in
        files::children(&places.folder()).filter(|it| *it == places.receipt() || is_draft(it))
    {
        fs::remove_file(&file).with_context(|| format!("cannot remove {}", file.display()))?;
    }
    // This fails, as it should, if the user keeps anything else there.
    let _ = fs::remove_dir(places.folder());
    Ok(())
}
