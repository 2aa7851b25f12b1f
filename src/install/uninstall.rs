//! Taking out what setup put in.

use serde_json::json;

use super::plugin::Origin;
use super::receipt::Receipt;
use super::report::{Finding, Outcome, Status};
use super::{Places, config, copies, edit, hooks, lasting, plugin, status_line};
use crate::host::settings_edit::{Document, backups};
use crate::platform::Env;
use crate::state::StateDir;

/// What [`carry_out`] would do.
pub fn rehearse(env: &Env) -> anyhow::Result<Outcome> {
    let places = &Places::of(env)?;
    Ok(Outcome::of(edit::rehearse(places, &[], |it, of| change(it, of, places, env))?, places))
}

pub fn carry_out(env: &Env) -> anyhow::Result<Outcome> {
    let places = &Places::of(env)?;
    // An edit would make Claude Code's folder, in order to lock it.
    if !places.settings().parent().is_some_and(|folder| folder.exists()) {
        return rehearse(env);
    }
    Ok(Outcome::of(edit::carry_out(places, &[], |it, of| change(it, of, places, env))?, places))
}

fn change(
    settings: &mut Document,
    receipt: &mut Receipt,
    places: &Places,
    env: &Env,
) -> anyhow::Result<Vec<Finding>> {
    let mut findings = Vec::from_iter(status_line::remove(settings, receipt)?);
    findings.extend(plugin::remove(settings, receipt, places)?);
    findings.extend(hooks::remove(settings, receipt));
    findings.extend(hooks::by_hand(settings, "these stay"));
    // What stays may run setup's copy of the binary.
    if findings.iter().all(|finding| finding.status == Status::Ok) {
        copies::list(receipt, lasting::FOLDER, &[]);
    }
    receipt.undo(settings, &config::OPTIONS)?;

    let is_theirs = matches!(Origin::of(settings, places), Some(Origin::Elsewhere(_)));
    if is_theirs && settings.get(&plugin::ENABLED) == Some(json!(true)) {
        let remedy = format!("Run `claude plugin uninstall {}`.", plugin::ID);
        let text = "stays, since you installed it from a marketplace";
        findings.push(Finding::note(plugin::TOPIC, text, remedy));
    }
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
    let backups = backups::folder(&places.settings());
    if backups.exists() {
        let text = format!("earlier versions of your settings stay in {}", places.show(&backups));
        findings.push(Finding::fine("Your data", text));
    }
    Ok(findings)
}
