//! Sections of a text and summaries of command output.
