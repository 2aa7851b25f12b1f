//! At the start of a session, and after a compaction.

use super::{Hook, Reply};
use crate::savers;

pub fn answer(hook: &Hook) -> Reply {
    Reply::saying(savers::briefing(hook))
}
