//! Cheaper ways for Claude to get the same facts.

pub mod guard;
