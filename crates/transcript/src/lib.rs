//! Claude Code transcripts as typed records.

pub mod billing;
pub mod calls;
pub mod conversation;
pub mod lines;
mod response;
pub mod tail;
pub mod usage;

/// The longest line that is read. A longer one is passed over without being held in memory.
pub const LINE_LIMIT: usize = 64 << 20;

/// How the client opens a session that carries out a plan from the one before.
pub const PLAN_PROMPT: &str = "Implement the following plan:";
