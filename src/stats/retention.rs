//! Whether Claude Code has deleted transcripts that a report would have covered.

use std::io::{BufRead, BufReader, Read};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{History, Selection};
use crate::host::{paths, settings};
use crate::platform::{Env, files};

/// The client's default for `cleanupPeriodDays`.
const USUAL_DAYS: u32 = 30;
/// A history that starts within a long weekend of the limit has probably been cut there.
const NEAR: SignedDuration = SignedDuration::from_hours(4 * 24);

#[derive(Debug, Serialize)]
pub struct Cleanup {
    /// How long the client keeps a transcript.
    pub days: u32,
    /// Whether the client is known to have been used before the first transcript that is left.
    pub certain: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Said {
    /// In a settings file.
    cleanup_period_days: Option<u32>,
    /// In `~/.claude.json`.
    first_start_time: Option<String>,
    /// In a line of the history of prompts, which outlives the transcripts.
    timestamp: Option<i64>,
}

pub fn cleanup(history: &History, selection: &Selection, env: &Env) -> Option<Cleanup> {
    if selection.roots_are_named || selection.session.is_some() {
        return None;
    }
    let mut all = settings::all_files(env, &paths::project(env)).into_iter();
    let set = all.find_map(|file| files::read_json::<Said>(&file)?.cleanup_period_days);
    let days = set.filter(|days| *days > 0).unwrap_or(USUAL_DAYS);
    let now = Timestamp::try_from(env.now).ok()?;
    let limit = now.checked_sub(SignedDuration::from_hours(i64::from(days) * 24)).ok()?;

    let earliest = history.earliest.unwrap_or(now);
    let is_lost = |used: Timestamp| used < limit && earliest.duration_since(used) > NEAR;
    let certain = first_use(env).is_some_and(is_lost);
    let is_near = history.earliest.is_some() && earliest.duration_since(limit).abs() <= NEAR;
    (selection.period.reaches_before(limit) && (certain || is_near))
        .then_some(Cleanup { days, certain })
}

fn first_use(env: &Env) -> Option<Timestamp> {
    let first_prompt = || {
        let prompts = files::open(&paths::config_dir(env).join("history.jsonl")).ok()?;
        let line = BufReader::new(prompts.take(1 << 20)).lines().next()?.ok()?;
        Timestamp::from_millisecond(serde_json::from_str::<Said>(&line).ok()?.timestamp?).ok()
    };
    let first_start =
        || files::read_json::<Said>(&paths::global_config(env))?.first_start_time?.parse().ok();
    first_prompt().or_else(first_start)
}
