//! The ids of sessions and subagents, as a user reads and types them.

use anyhow::{Result, bail};

/// Enough of an id to tell it from the others.
pub fn short(id: &str) -> String {
    id.chars().take(8).collect()
}

/// The one of `all` that has this id, or else whose id starts with it. Letter case does not count.
pub fn starting<T>(
    start: &str,
    all: impl IntoIterator<Item = T>,
    id: impl Fn(&T) -> String,
) -> Result<Option<T>> {
    let start = start.trim().to_lowercase();
    let named = all.into_iter().map(|it| (id(&it).to_lowercase(), it));
    let mut found = Vec::from_iter(named.filter(|(id, _)| id.starts_with(&start)));
    found.sort_by(|a, b| a.0.cmp(&b.0));
    found.dedup_by(|later, first| later.0 == first.0);
    match &found[..] {
        [(one, _), (other, _), ..] if *one != start => {
            bail!("{one} and {other} both start with {start:?}; give more of the id")
        }
        _ => Ok(found.into_iter().next().map(|(_, it)| it)),
    }
}

/// The same, of sessions.
pub fn session<T>(
    start: &str,
    all: impl IntoIterator<Item = T>,
    id: impl Fn(&T) -> String,
) -> Result<T> {
    let Some(found) = starting(start, all, id)? else {
        bail!("no session's id starts with {start:?}; `ctxview stats --by session` lists them")
    };
    Ok(found)
}
