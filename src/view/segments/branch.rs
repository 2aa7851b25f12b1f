//! The git branch.

use super::Facts;
use crate::git::Worktree;

pub fn text(facts: &Facts) -> Option<String> {
    Worktree::around(facts.folder()?)?.branch()
}
