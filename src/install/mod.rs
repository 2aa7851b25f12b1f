//! Putting ctxview into Claude Code, and taking it out.
