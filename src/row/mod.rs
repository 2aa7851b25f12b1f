//! The row, in the status line or in the band above the prompt.

pub mod band;
pub mod status_line;
pub mod visibility;
pub mod wrap;
mod wrapped;

use std::path::Path;

use ctxview_meter::options::{Options, Segment};
use ctxview_meter::row::Facts;

use crate::host::settings;
use crate::platform::git::Worktree;
use crate::platform::{Env, words};

/// Whether a status line's command draws the row.
pub fn is_our_status_line(command: &str) -> bool {
    words::mention(command, "statusline").is_some()
}

/// The client's facts, with those from files that a chosen segment needs.
fn completed(
    facts: Facts,
    model: &str,
    folder: Option<&Path>,
    options: &Options,
    env: &Env,
) -> Facts {
    let shows = |segment| options.segments.contains(&segment);
    let name = |folder: &Path| match Some(folder) == env.home.as_deref() {
        true => "~".to_owned(),
        false => folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into_owned(),
    };
    let worktree = folder.filter(|_| shows(Segment::Branch)).and_then(Worktree::around);
    Facts {
        price: shows(Segment::Cache).then(|| settings::price_of(model, env)).flatten(),
        folder: folder.map(name),
        branch: worktree.and_then(|worktree| worktree.branch()),
        ..facts
    }
}
