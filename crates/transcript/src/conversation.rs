//! The conversation that a transcript records.
