//! Whether the options are valid, and can ever take effect.

use std::mem::discriminant;

use ctxview_core::Tokens;
use ctxview_core::threshold::Mode;
use ctxview_meter::client::as_typed;
use ctxview_meter::options::{NudgeOn, Spec, TABLE};
use serde_json::Value;

use super::Machine;
use crate::host::settings;
use crate::install::config::{self, TOPIC, spelled};
use crate::install::report::Finding;
use crate::platform::shell::quote;

pub fn values(machine: &Machine) -> Vec<Finding> {
    let all: Vec<_> = TABLE.iter().map(|spec| machine.listing.standing(spec)).collect();
    let set = all.iter().filter(|it| it.problem.is_none() && it.value != it.default).map(|it| {
        let from = it.variable().map(|name| format!(" ({name})")).unwrap_or_default();
        format!("{} {}{from}", it.key, spelled(&it.value))
    });
    let set = Vec::from_iter(set).join(", ");

    let settings = settings::of_user(machine.env);
    let mut findings: Vec<_> = settings.options().filter_map(|(key, it)| stored(key, it)).collect();
    for standing in &all {
        if let Some((name, problem)) = standing.variable().zip(standing.problem.as_ref()) {
            findings.push(Finding::problem(
                TOPIC,
                format!("{name}: {problem}"),
                "Correct that variable, or unset it.",
            ));
        }
    }
    if !set.is_empty() {
        findings.insert(0, Finding::fine(TOPIC, set));
    } else if findings.is_empty() && machine.is_readable() {
        findings.push(Finding::fine(TOPIC, "all at their defaults"));
    }
    findings
}

fn stored(key: &str, value: &Value) -> Option<Finding> {
    let unset = format!("`ctxview config unset {}`", quote(key));
    let Some(spec) = Spec::find(key) else {
        let guess =
            config::nearest(key).map(|key| format!(" Did you mean {key}?")).unwrap_or_default();
        return Some(Finding::problem(
            TOPIC,
            format!("{key:?} is no option"),
            format!("Run {unset}.{guess}"),
        ));
    };
    let (text, remedy) = match spec.check(&as_typed(value)) {
        _ if value.is_null() => return None,
        Ok(right) if discriminant(&right) == discriminant(value) => return None,
        Ok(right) => (
            format!(
                "{key} is stored as {value} and not as {right}, which can stop the plugin from loading"
            ),
            format!("Run `ctxview config set {} {}`.", spec.key, spelled(&right)),
        ),
        Err(problem) => (
            format!("{key}: {problem}"),
            format!("Run `ctxview config set {} VALUE`, or {unset}.", spec.key),
        ),
    };
    Some(Finding::problem(TOPIC, text, remedy))
}

/// Features that are on, with a trigger that is never reached.
pub fn reach(machine: &Machine) -> Vec<Finding> {
    let (options, limit) = (machine.listing.options(), machine.snapshot().reading.limit);
    let threshold = limit.threshold.tokens();
    let end = if limit.mode == Mode::Off { "the limit" } else { "auto-compact" };
    let too_late = |what: &str, key: &str, from: Tokens| {
        let text = format!(
            "{what} never comes: {key} is {from}, and {end} comes first, at {}",
            limit.threshold
        );
        // Where the row turns to its warning colour, to the nearest 10k below.
        let sooner = Tokens((threshold.scaled(6, 10).0 / 10_000).max(1) * 10_000);
        Finding::problem(TOPIC, text, format!("Run `ctxview config set {key} {sooner}`."))
    };
    let mut findings = Vec::new();
    // With the subagents' contexts, the total has no such bound.
    if options.nudge
        && options.nudge_on != NudgeOn::Total
        && options.ladder_under(&limit).from >= threshold
    {
        findings.push(too_late("the nudge", "nudgeFrom", options.nudge_from));
    }
    if options.awareness
        && options.awareness_within.is_zero()
        && options.awareness_from >= threshold
    {
        findings.push(too_late("the awareness line", "awarenessFrom", options.awareness_from));
    }
    let (warning, critical) = (options.warning_at.0, options.critical_at.0);
    if options.warnings && warning >= critical {
        let text = format!(
            "every warning is critical: warningAt is {warning} and criticalAt is {critical}"
        );
        findings.push(Finding::note(TOPIC, text, "Set warningAt below criticalAt."));
    }
    findings
}

/// The row and the hooks pass over a bad file without a word.
pub fn prices(machine: &Machine) -> Vec<Finding> {
    let remedy = "Correct that file, or delete it to go by the list prices.";
    let problem = |error| Finding::problem("Prices", format!("{error:#}"), remedy);
    Vec::from_iter(settings::prices(machine.env, None).err().map(problem))
}
