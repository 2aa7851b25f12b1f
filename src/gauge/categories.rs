//! The engine's own account of what fills a window, which the mod leaves for `ctxview context`.

use std::io;
use std::path::PathBuf;

use ctxview_meter::band::Category;

use crate::platform::Env;
use crate::state::{self, Locked, StateDir};

/// `categories` are those that are in the window: not deferred tools, the reserve or free space.
pub fn store(env: &Env, session: &str, categories: Vec<Category>) -> io::Result<()> {
    let mut stored = Locked::open(&path(env, session))?;
    *stored = categories;
    stored.save()
}

/// Empty where the mod has not run.
pub fn stored(env: &Env, session: &str) -> Vec<Category> {
    state::peek(&path(env, session)).unwrap_or_default()
}

fn path(env: &Env, session: &str) -> PathBuf {
    StateDir::of(env).session(session).join(ctxview_meter::places::CATEGORIES)
}
