//! The row, in the status line or in the band above the prompt.

pub mod band;
pub mod status_line;
pub mod visibility;
pub mod wrap;
mod wrapped;

use std::path::Path;

use ctxview_meter::client::Settings;
use ctxview_meter::options::{Options, Segment};
use ctxview_meter::row::Facts;

use crate::host::settings;
use crate::platform::Env;
use crate::platform::git::Worktree;

/// The client's facts, with those from files that a chosen segment needs.
fn completed(
    facts: Facts,
    model: &str,
    folder: Option<&Path>,
    options: &Options,
    settings: &Settings,
    env: &Env,
) -> Facts {
    let shows = |segment| options.segments.contains(&segment);
    let checked_out = || Worktree::around(folder.filter(|_| shows(Segment::Branch))?)?.branch();
    Facts {
        price: (shows(Segment::Cache) || options.nudge)
            .then(|| settings::price_of(model, settings, env))
            .flatten(),
        branch: facts.branch.clone().or_else(checked_out),
        ..facts.at(
            folder.map(Path::to_string_lossy).as_deref(),
            env.home.as_deref().and_then(Path::to_str),
        )
    }
}
