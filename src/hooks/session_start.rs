//! At the start of a session, and after a compaction.
