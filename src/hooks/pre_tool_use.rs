//! Before a tool call: a note of who makes it, and perhaps a pointer to a cheaper one.

use super::{Hook, Reply};
use crate::savers;

pub fn answer(hook: &Hook) -> Reply {
    savers::note_caller(hook);
    Reply::saying(savers::advice(hook))
}
