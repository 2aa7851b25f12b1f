//! Commands as a shell takes them.
