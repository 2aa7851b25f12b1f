//! Saved handoff notes.
