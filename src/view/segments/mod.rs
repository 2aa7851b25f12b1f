//! The extras that a user can add to the row. A new one is a file here and a line in [`ALL`].

mod branch;
mod cache;
mod cost;
mod dir;
mod limits;
mod model;
mod turns_left;

use std::path::Path;

use crate::env::Env;
use crate::gauge::Snapshot;
use crate::host::payload::StatusPayload;

#[derive(Debug)]
pub struct Segment {
    pub name: &'static str,
    /// `None` when there is nothing to show.
    pub text: fn(&Facts) -> Option<String>,
}

impl PartialEq for Segment {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

pub static ALL: [Segment; 7] = [
    Segment { name: "model", text: model::text },
    Segment { name: "cost", text: cost::text },
    Segment { name: "turns-left", text: turns_left::text },
    Segment { name: "cache", text: cache::text },
    Segment { name: "limits", text: limits::text },
    Segment { name: "dir", text: dir::text },
    Segment { name: "branch", text: branch::text },
];

/// What a row is drawn from. The mod gives its figures in the status line's form.
#[derive(Debug, Clone, Copy)]
pub struct Facts<'a> {
    pub env: &'a Env,
    pub payload: &'a StatusPayload,
    pub snapshot: &'a Snapshot,
}

impl Facts<'_> {
    fn folder(&self) -> Option<&Path> {
        self.payload.workspace.current_dir.as_deref().or(self.payload.cwd.as_deref())
    }

    fn now_in_seconds(&self) -> f64 {
        self.env.now_ms() as f64 / 1e3
    }
}
