//! Putting ctxview into Claude Code, taking it out, and checking on it.

pub mod wrap;
