//! Before a tool call.

use super::{Hook, Reply};

pub fn answer(_hook: &Hook) -> Reply {
    Reply::default()
}
