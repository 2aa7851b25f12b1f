//! Whether a process is still running.
